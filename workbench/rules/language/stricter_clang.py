import re

from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import match_in_frames
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage

# The error; what to do; and, where there is one sure way, the text to find, its replacement and the fix's title.
_KINDS = (
    (
        r"does not allow 'register'",
        "`register` has no effect, and C++17 removed it.",
        (r"\bregister[ \t]+", "", "Remove the register keyword"),
    ),
    (
        r"invalid suffix on literal",
        "A name directly after a string is a literal suffix in C++11.",
        (r'(?<=")(?=[A-Za-z])', " ", "Put a space between a string and a macro"),
    ),
    (
        r"explicit specialization cannot have a storage class",
        "A specialization has its template's linkage.",
        (r"\bstatic[ \t]+", "", "Remove static from a specialization"),
    ),
    (
        r"function template partial specialization is not allowed",
        "A template's definition does not repeat its parameters behind its name.",
        (r"(?<=\w)<[\w\s,]+>(?=\s*\()", "", "Remove a template's parameters from behind its name"),
    ),
    (
        r"redeclaration of '\w+' with a different type: '.*\[\]'",
        "Declare the extern __shared__ array as char, and cast it to each type.",
        None,
    ),
    (
        r"__shared__ variable '\w+' cannot be 'extern'",
        "Only an array without a size is the launch's shared memory. nvcc ignores `extern` on any other variable.",
        (r"\bextern[ \t]+", "", "Remove an extern that nvcc ignores"),
    ),
    (
        r"restrict requires a pointer or reference",
        "Only a pointer can be restricted. The word is a hint, so the code computes the same without it.",
        (r"(?<![*&])(?<![*&] )\b__restrict(?:__)?[ \t]+", "", "Remove __restrict__ from what is not a pointer"),
    ),
    (
        r"are not allowed on non-static local variables",
        "nvcc ignores the word on a parameter, and beside `__shared__`.",
        (
            r"\b__(?:device|constant)__[ \t]+(?=[^;(]*(?:__shared__|[,)]))",
            "",
            "Remove ignored memory spaces",
        ),
    ),
    (
        r"a type specifier is required.*\n[\s\d|]*main\s*\(",
        "Only C lets `main` go without its type.",
        (r"\bmain\b", "int main", "Give main its type"),
    ),
    (
        r"first parameter of 'main'",
        "The count of arguments is an int.",
        (r"(?<=\()\s*(?:(?:unsigned|long|int|short|size_t|u?int\d*(?:_t)?)\s+)+", "int ", "Make main's count an int"),
    ),
    (
        r"cast from pointer to smaller type",
        "nvcc keeps the low bits of the address. clang wants that said in two steps.",
        (
            r"\((?:(?:unsigned|int|short|char|u?int\d+_t|uint)\s*)+\)",
            r"\g<0>(size_t)",
            "Cast addresses to size_t first",
        ),
    ),
    (
        r"non-void function '.*' should return a value",
        "With nvcc, the caller gets whatever a register holds.",
        (r"\breturn\s*;", "return {};", "Give a value to each return"),
    ),
    (
        r"neither visible in the template definition nor found by argument",
        "Declare the function above the template that calls it.",
        None,
    ),
    (
        r"__\w+__ function '.*' cannot overload __\w+__",
        "Give the declaration and the definition the same __host__ and __device__.",
        None,
    ),
    (
        r"initialization is not supported for __device__",
        "Declare it without constructor or initializer, and assign in the kernel.",
        None,
    ),
    (
        r"reference to __(?:device|host)__ (?:variable|function) .* in",
        "The host and the device each see only their own variables: copy the value, or guard the line with #ifdef.",
        None,
    ),
    (r"explicit specialization of .* after instantiation", "Declare the specialization above its first use.", None),
    (
        r"variable-sized object may not be initialized",
        "Make the size a constant, or fill the array afterwards.",
        (
            r"\b(\w+)((?:\[[^\]]+\])+)\s*=\s*\{\s*(?:0\.?0*f?|false)?\s*\}\s*;",
            r"\1\2; __builtin_memset(\1, 0, sizeof(\1));",
            "Clear arrays of variable size after their declaration",
        ),
    ),
    (
        r"ordered comparison between pointer and (?:zero|integer)",
        "Compare the pointer with == or !=, or compare what it points to.",
        (r"(?<![->])>(?=\s*(?:0|NULL)\s*[)&|;?])", "!=", "Compare pointers to null with !="),
    ),
    (
        r"is a C\+\+(?:14|17|20) extension|deduced return types|is only available in C\+\+",
        "hipcc 5 compiles C++11 by default: add -std=c++17.",
        None,
    ),
)


class StricterClang(Rule):
    name = "stricter-clang"
    title = "Where clang is stricter"
    stage = Stage.FALLBACK
    explanation = "hipcc is clang, which refuses some code that is not standard C++ and that nvcc lets pass."
    examples = (
        Failure(
            "The register keyword",
            """
            #include <hip/hip_runtime.h>
            __global__ void twice(int *cell) { register int old = *cell; *cell = 2 * old; } // <- here
            """,
            becomes="{ int old = *cell;",
        ),
        Failure(
            "What nvcc only warns of",
            """
            #include <hip/hip_runtime.h>
            __global__ void mark(int *cells) {
              extern __shared__ int tile[64]; // <- here
              __device__ __shared__ int count;
              if (cells > 0) *cells = tile[count] + (unsigned int)cells % 16;
            }
            __device__ int head(const __restrict__ int row[4]) { return row[0]; }
            __device__ int tail(const __constant__ int *row, __device__ int *end) { return row[*end]; }
            main(unsigned count, char **) { return count; }
            int first(int size) {
              int counts[size] = {0};
              if (size == 0) return;
              return counts[0];
            }
            """,
            becomes="if (cells != 0) *cells = tile[count] + (unsigned int)(size_t)cells % 16;",
        ),
        Failure(
            "A member template whose definition repeats its parameters",
            """
            template <class T> struct Graph { template <class Edge> T add(Edge); };
            template <class T> template <class Edge> T Graph<T>::add<Edge>(Edge edge) { return edge; } // <- here
            int one() { return Graph<int>().add(1); }
            """,
            becomes="T Graph<T>::add(Edge edge)",
        ),
        Failure(
            "A redeclaration that nvcc refuses too",
            """
            extern int count;
            extern float count;
            """,
            log=(
                "main.cu:2:14: error: redeclaration of 'count' with a different type: 'float' vs 'int'\n"
                "main.cu:1:12: note: previous declaration is here\n"
            ),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        said = f"{error.message}\n{error.diagnostic.place.excerpt if error.diagnostic.place else ''}"
        for pattern, advice, mending in _KINDS:
            if re.search(pattern, said):
                found = match_in_frames(context, error, mending[0]) if mending else None
                fix = (
                    Fix(mending[2], Safety.SAFE, (found[0].edit(*found[1].span(), found[1].expand(mending[1])),))
                    if found and mending
                    else None
                )
                return self.finding(error.location, error.message, fix, advice=advice)
        return None
