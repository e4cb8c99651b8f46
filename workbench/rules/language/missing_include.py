import re
from pathlib import Path

from workbench.catalog.standard_library import c_header_of, standard_header_of
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.editing import add_include_at_top
from workbench.rules.api.locating import position_of
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.text.file import decode
from workbench.toolkit.supplies import LIBCU_HEADERS

_NOT_IN_NAMESPACE = re.compile(
    r"no (?:member|type|template) named '(\w+)' in namespace '(std|thrust)'"
    r"|['‘](\w+)['’] (?:is not a member of|in namespace) ['‘](std|thrust)['’]"
)
_UNDECLARED = re.compile(
    r"(?:unknown type name|undeclared identifier|(?:implicit declaration of|undeclared(?: library)?) function)"
    r" ['‘](\w+)"
    r"|\A['‘](\w+)['’] (?:was|has|does) not (?:been )?(?:decl|name)"
)
_NVIDIAS_NAME = re.compile(
    r"(?P<cub>cub::\w+)"
    r"|cuda::(?:std::(?P<std>\w+)|(?P<part>atomic|memory_order|thread_scope)\w*|maximum|minimum|proclaim_\w+)"
)
_COMPILERS_HINT = re.compile(r"(?:is defined in header|include(?: the header)?) ['‘]?<([\w./]+)>")


class MissingInclude(Rule):
    name = "missing-include"
    title = "Headers that came in by chance"
    commit_title = "Include the headers of the library names that are used"
    stage = Stage.SPECIFIC_ERRORS
    cascades = True
    explanation = (
        "The file uses a name without including its header. With another compiler, or with NVIDIA's libraries, some "
        "other header happened to bring that in."
    )
    examples = (
        Failure(
            "A name of the standard library",
            "int total(const int *cells) { return std::accumulate(cells, cells + 4, 0); } // <- here\n",
            becomes="#include <numeric>\n",
        ),
        Failure(
            "A limit of the C library",
            "float lowest() { return -FLT_MAX; } // <- here\n",
            becomes="#include <float.h>\n",
        ),
        Failure(
            "An integer type in std, as g++ reports it",
            "std::uint8_t symbol; // <- here\n",
            log="main.cu:1:6: error: ‘uint8_t’ in namespace ‘std’ does not name a type; did you mean ‘wint_t’?\n",
            becomes="#include <cstdint>\n",
        ),
        Failure(
            "A function that C code calls undeclared, which gcc refuses from release 14 on",
            files={"clear.c": "void clear(int *cells) { bzero(cells, 8); } // <- here\n"},
            log=(
                "clear.c:1:26: error: implicit declaration of function ‘bzero’ [-Wimplicit-function-declaration]\n"
                "clear.c:1:1: note: include ‘<strings.h>’ or provide a declaration of ‘bzero’\n"
            ),
            becomes="#include <strings.h>\n",
        ),
        Failure(
            "An algorithm of Thrust's",
            """
            #include <thrust/device_vector.h>
            void thin(thrust::device_vector<int> &keys) {
              thrust::unique_copy(keys.begin(), keys.end(), keys.begin()); // <- here
            }
            """,
            becomes="#include <thrust/unique.h>\n",
            needs="thrust/version.h",
        ),
        Failure(
            "A name of libcu++, which came in with CUB",
            "int most() { return cuda::std::numeric_limits<int>::max(); } // <- here\n",
            files={"Makefile": "main.o:\n\thipcc -std=c++17 --offload-arch=gfx90a -Ihip_compat -c main.cu\n"},
            becomes="#include <cuda/std/limits>\n",
        ),
        Failure(
            "One that came in with cooperative groups, beside other parts of libcu++",
            "namespace cuda {}\nint order() { return cuda::memory_order_relaxed; } // <- here\n",
            files={"Makefile": "main.o:\n\thipcc -std=c++17 --offload-arch=gfx90a -Ihip_compat -c main.cu\n"},
            becomes="#include <cuda/atomic>\n",
        ),
        Failure(
            "A name of a later standard, whose header is there",
            "#include <algorithm>\nint bounded(int value) { return std::clamp(value, 0, 9); }\n",
            log="main.cu:2:38: error: no member named 'clamp' in namespace 'std'\n",
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        source = context.tree.get(error.location.path) if error.location and not error.is_in_library else None
        if source is None or (missing := _missing(error, context)) is None:
            return None
        name, header = missing
        if any(each.header == header for each in source.includes):
            return None
        fix = Fix(
            f"Include {header}", Safety.SAFE, (add_include_at_top(_first_user(source, name, header, context), header),)
        )
        return self.finding(error.location, f"{name} is used without its header, {header}", fix, subject=header)


def _first_user(source: SourceFile, name: str, header: str, context: Context) -> SourceFile:
    """The innermost of its headers that lacks the same, so that one include serves all the files around that."""
    visible = context.visible_from(source.path)
    if any(each.header == header for other in visible for each in other.includes):
        return source
    used = re.compile(rf"\b{re.escape(name)}\b")
    users = (each for each in visible if used.search(each.code) and not context.policy.is_vendored(each.path))
    return min(users, key=lambda each: (len(context.visible_from(each.path)), each.path), default=source)


def _missing(error: BuildError, context: Context) -> tuple[str, str] | None:
    """The name, and its header."""
    hint = _COMPILERS_HINT.search(error.diagnostic.full_text)
    if undeclared := _UNDECLARED.search(error.message):
        name = undeclared[1] or undeclared[2]
        if name in ("cub", "cuda"):
            return _brought_by_thrust(error, context)
        return (name, header) if (header := c_header_of(name) or (hint and hint[1])) else None
    if "in namespace 'cuda" in error.message:
        return _brought_by_thrust(error, context)
    if (match := _NOT_IN_NAMESPACE.search(error.message)) is None:
        return None
    name, namespace = match[1] or match[3], match[2] or match[4]
    header = _thrust_header(name, context) if namespace == "thrust" else hint[1] if hint else standard_header_of(name)
    return (f"{namespace}::{name}", header) if header else None


def _brought_by_thrust(error: BuildError, context: Context) -> tuple[str, str] | None:
    """NVIDIA's Thrust includes parts of CUB and libcu++, and CUB and cooperative groups parts of libcu++."""
    position = position_of(context, error.location)
    start = position and re.search(r"[\w:]*\Z", position.source.code[max(position.offset - 20, 0) : position.offset])
    used = position and start and _NVIDIAS_NAME.match(position.source.code, position.offset - len(start[0].lstrip(":")))
    if not used:
        return None
    if used["cub"]:
        return used[0], "cub/cub.cuh"
    part = f"std/{standard_header_of(used['std'])}" if used["std"] else "atomic" if used["part"] else "functional"
    return (used[0], f"cuda/{part}") if f"cuda/{part}" in LIBCU_HEADERS else None


def _thrust_header(name: str, context: Context) -> str | None:
    """From the installed headers: the one named for it, or else one that declares it."""
    toolchain = context.toolchain
    if toolchain is None:
        return None
    roots = (Path((toolchain.launcher.sysroot or "") + folder) for folder in toolchain.include_folders)
    root = next((each for each in roots if (each / "thrust").is_dir()), None)
    files = sorted([*root.glob("thrust/*.h"), *root.glob("thrust/iterator/*.h")]) if root else []
    declaration = re.compile(
        rf"(?m)^(?![ \t]*(?:/?\*|//|return\b))[\w \t:<>,&*]*?(?:(?<![\w:]){name} ?\(|(?:class|struct) {name}\b)"
    )
    named = (file for file in files if file.stem in (name, name.removeprefix("make_")))
    declaring = (file for file in files if declaration.search(decode(file.read_bytes())))
    found = next(named, None) or next(declaring, None)
    return str(found.relative_to(root)) if found and root else None
