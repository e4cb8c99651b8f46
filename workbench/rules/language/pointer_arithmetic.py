import re
from dataclasses import replace

from workbench.compat.contents import DEVICE_ADDRESSES
from workbench.compat.supplies import stand_in_text
from workbench.cxx.functions import end_of_expression, operand_before, operand_from
from workbench.cxx.tokens import SourceFile
from workbench.model import Edit, Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import wrap
from workbench.rules.api.locating import match_in_frames, position_of
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.supplying import has_header, supply_header

_TITLE = "Count in bytes where the pointer has no type"
_MESSAGE = "arithmetic on an address that is void * in HIP"
_ADDRESS = r"'(?:const )?(?:hipDeviceptr_t|CUdeviceptr)'"
_ON_VOID = re.compile(r"arithmetic on (?:a pointer|pointers) to void")
_ON_BITS = re.compile(rf"invalid operands to binary expression \({_ADDRESS}.* and '[\w ]+'")
_FROM_INTEGER = re.compile(rf"(?:assigning to|of type) {_ADDRESS}.* (?:from|value of)\b.*\b(?:long|int|size_t)'")
_AS_AN_INTEGER = re.compile(r"to void\b|'(?:const )?(?:hipDeviceptr_t|\w+' \(aka 'void \*)|'void \*' to '[\w ]*long")
_INTO_A_MEMBER = re.compile(r"assigning to '.*void \*'\)? from .*(?:hip_compat_address|'unsigned long long')")
_ADDITIVE = r"[-+]=|\+\+|--|\+|-(?!>)"
_BINDS_LESS_THAN_A_SUM = r"(?<!-)>|[<=!&|^?:]"
_CAST = re.compile(r"\(\s*(?:const\s+)?(?:CUdeviceptr|hipDeviceptr_t|void\s*\*)\s*\)\s*\Z")


class PointerArithmetic(Rule):
    name = "pointer-arithmetic"
    title = "Arithmetic on CUdeviceptr and void *"
    commit_title = _TITLE
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "CUdeviceptr is an integer, and hipDeviceptr_t is void *, on which clang allows no arithmetic. A header makes "
        "it an integer again where CUDA's names are kept. Elsewhere it counts bytes through size_t. nvcc also lets a "
        "plain void * count bytes, as char * does."
    )
    examples = (
        Failure(
            "CUDA's own type, through an alias and a macro",
            """
            #include <cuda.h>
            typedef CUdeviceptr Address;
            #define ALIGNED(at) (((at) + 255) & ~Address(255))
            bool clear(Address &start, CUDA_MEMCPY2D &copy) {
              cuMemAlloc(&start, 512), cuMemsetD8Async(ALIGNED(start), 0, 256, 0); // <- here
              copy.srcDevice = start++;
              return start % 2;
            }
            """,
            files={
                "Makefile": "main.o: main.cu\n\thipcc -Ihip_compat --offload-arch=gfx90a -c main.cu\n",
                "hip_compat/cuda.h": stand_in_text("cuda.h", "hip/hip_runtime.h"),
                "hip_compat/cuda_to_hip.h": """
                    #define CUDA_MEMCPY2D hip_Memcpy2D
                    #define CUdeviceptr hipDeviceptr_t
                    #define cuMemAlloc hipMalloc
                    #define cuMemsetD8Async hipMemsetD8Async
                """,
            },
            becomes="copy.srcDevice = (decltype(copy.srcDevice))(start++);",
        ),
        Failure(
            "Offsets, a distance and an alignment",
            """
            #include <hip/hip_runtime.h>
            struct Arena { hipDeviceptr_t start, next; };
            size_t take(Arena *arena, size_t bytes) {
              arena->next += 2 * bytes; // <- here
              (void)hipMemsetD8(bytes + arena->start, 0, arena->next - arena->start);
              arena->start = bytes;
              return arena->next & 255;
            }
            """,
            becomes="arena->next = (hipDeviceptr_t)((size_t)arena->next + (2 * bytes));\n"
            "  (void)hipMemsetD8((hipDeviceptr_t)(bytes + (size_t)arena->start), 0, "
            "(size_t)arena->next - (size_t)arena->start);",
        ),
        Failure(
            "A plain void *",
            "const void *behind(const void *start, int bytes) { return start + bytes; } // <- here\n",
            becomes="return (char *)start + bytes;",
        ),
        Failure(
            "A pointer to a class that is not defined",
            "struct Node;\nNode *next(Node *node) { return node + 1; }\n",
            log="main.cu:2:38: error: arithmetic on a pointer to an incomplete type 'Node'\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        by_casts = self._with_casts(error, context)
        position = position_of(context, error.location)
        if position is None or not context.compat.has_stand_ins(source := position.source):
            return by_casts
        if has_header(source, DEVICE_ADDRESSES, context):
            return self._into_a_member(error, context) or by_casts
        is_used = any("CUdeviceptr" in each.code for each in context.visible_from(error.unit or source.path))
        if not (is_used and _AS_AN_INTEGER.search(error.diagnostic.full_text)):
            return by_casts
        look_at = "It serves where the address is a CUdeviceptr, and not a plain void *."
        fix = supply_header(source, replace(DEVICE_ADDRESSES, look_at=look_at), context)
        return self.finding(error.location, _MESSAGE, fix, alternatives=by_casts.choices if by_casts else ())

    def _into_a_member(self, error: BuildError, context: Context) -> Finding | None:
        """HIP's structures keep their pointers."""
        found = (
            match_in_frames(context, error, r"(?<![=!<>])=(?!=)\s*") if _INTO_A_MEMBER.search(error.message) else None
        )
        if found is None or (member := operand_before(source := found[0], found[1].start())) is None:
            return None
        value = found[1].end(), end_of_expression(source, found[1].end())
        fix = Fix(_TITLE, Safety.SAFE, wrap(source, value, f"(decltype({source.text[slice(*member)]}))"))
        return self.finding(error.location, "this member is void * in HIP", fix, subject=str(found[1].start()))

    def _with_casts(self, error: BuildError, context: Context) -> Finding | None:
        on_void, on_bits = _ON_VOID.search(error.message), _ON_BITS.search(error.message)
        if not (on_void or on_bits or _FROM_INTEGER.search(error.message)):
            return None
        pattern = _ADDITIVE if on_void else r"[&|^%/*]|<<|>>" if on_bits else r"(?<![=!<>])=(?!=)|\breturn\b"
        edits: tuple[Edit, ...] = ()
        if found := match_in_frames(context, error, pattern):
            arithmetic = _Arithmetic(*found, " ".join(each.code for each in context.visible_from(found[0].path)))
            if on_void:
                edits = arithmetic.distance() if "pointers" in error.message else arithmetic.offset()
            else:
                edits = arithmetic.bits() if on_bits else arithmetic.from_integer()
        fix = Fix(_TITLE, Safety.REVIEW, edits, look_at="The other operand counts bytes.") if edits else None
        return self.finding(error.location, _MESSAGE, fix, subject=str(error.location and error.location.column))


class _Arithmetic:
    def __init__(self, source: SourceFile, operator: re.Match[str], visible_code: str) -> None:
        self._source = source
        self._operator = operator
        self._code = visible_code
        self._type = "CUdeviceptr" if "CUdeviceptr" in visible_code else "hipDeviceptr_t"
        self._right = operand_from(source, operator.end())
        self._left = left = operand_before(source, operator.start())
        if left and (cast := _CAST.search(source.code, max(left[0] - 40, 0), left[0])):
            self._left = cast.start(), left[1]

    def _is_declared(self, span: tuple[int, int] | None, type: str) -> bool:
        text = self._source.code[slice(*span)] if span else ""
        names = re.findall(r"\w+", re.sub(r"(?<=\w)(?:\[.*\]|\(.*\))", "", text))[-1:]
        declarations = (rf"\b{type}[\s&*]*(?:\w+[^;(){{}}]*,[\s*]*)?\b{name}\b" for name in names)
        return bool(re.match(rf"\(\s*{type}", text)) or any(re.search(each, self._code) for each in declarations)

    def _cast(self, span: tuple[int, int], type: str) -> Edit:
        return self._source.edit(span[0], span[0], f"({type})")

    def distance(self) -> tuple[Edit, ...]:
        if not (self._left and self._right):
            return ()
        type = "size_t" if self._is_declared(self._left, self._type) else "char *"
        return self._cast(self._left, type), self._cast(self._right, type)

    def bits(self) -> tuple[Edit, ...]:
        is_assignment = self._source.code.startswith("=", self._operator.end())
        return (self._cast(self._left, "size_t"),) if self._left and not is_assignment else ()

    def from_integer(self) -> tuple[Edit, ...]:
        source, start = self._source, self._operator.end()
        start += len(source.code[start:]) - len(source.code[start:].lstrip())
        return wrap(source, (start, end_of_expression(source, start)), f"({self._type})")

    def offset(self) -> tuple[Edit, ...]:
        source, operator, left, right = self._source, self._operator, self._left, self._right
        if left is None or right is None or operator[0] in ("++", "--"):
            return ()
        pointers = rf"(?:{self._type}|void\s*\*)"
        pointer = right if self._is_declared(right, pointers) and not self._is_declared(left, pointers) else left
        is_address = self._is_declared(pointer, self._type)
        # Where it may be either, the casts are right for both.
        is_plain = (self._is_declared(pointer, r"void\s*\*") and not is_address) or self._type not in self._code
        opening, inner, closing = ("", "char *", "") if is_plain else (f"({self._type})(", "size_t", ")")
        if operator[0].endswith("="):
            target, end = source.text[slice(*left)], end_of_expression(source, right[0])
            if re.search(r"\+\+|--|\(", target):  # it would be evaluated twice
                return ()
            step = source.text[right[0] : end] if end == right[1] else f"({source.text[right[0] : end]})"
            return (
                source.edit(operator.start(), end, f"= {opening}({inner}){target} {operator[0][0]} {step}{closing}"),
            )
        if pointer is right and not re.search(r"(?:[=(,?:]|return)\s*\Z", source.code[max(left[0] - 20, 0) : left[0]]):
            return ()  # the sum begins further left
        end = end_of_expression(source, right[0], _BINDS_LESS_THAN_A_SUM)
        text = f"{source.text[left[0] : pointer[0]]}({inner}){source.text[pointer[0] : end]}"
        return (source.edit(left[0], end, f"{opening}{text}{closing}"),)
