"""A fix's new lines are joined and formatted, and neither changes what a compiler reads."""

import subprocess
from itertools import groupby

from hypothesis import given
from hypothesis import strategies as st

from tests.repositories import of_rule
from workbench.cxx.tokens import SourceFile
from workbench.cxx.tree import Tree
from workbench.rules.api.editing import for_amd_beside, guard_lines
from workbench.session.tidying import tidied
from workbench.text.changes import Change, apply_edits

MACROS = """\
#include <cuda_runtime.h>
#define ADD(c, a, b) asm("add.u32 %0, %1, %2;" : "=r"(c) : "r"(a), "r"(b))
// The other way.
#define SUB(c, a, b) asm("sub.u32 %0, %1, %2;" : "=r"(c) : "r"(a), "r"(b))

#define XOR(c, a, b) asm("xor.b32 %0, %1, %2;" : "=r"(c) : "r"(a), "r"(b))
__global__   void mix(unsigned *cells) { ADD(cells[0], cells[1], cells[2]); }
"""


def accepted(make_repo, scanned, files):
    port = scanned(repo := make_repo(files))
    findings = of_rule(port.findings(), "inline-ptx")
    previewed = {each.path: each.after for each in port.preview(findings)}
    port.accept(findings)
    assert previewed["main.cu"] == repo.read("main.cu")
    return previewed["main.cu"]


def test_a_run_of_macros_gets_one_conditional(make_repo, scanned):
    text = accepted(make_repo, scanned, {"main.cu": MACROS})
    assert (text.count("#if"), text.count("#else"), text.count("#endif")) == (1, 1, 1)
    assert text.partition("#else\n")[2].replace("#endif\n", "") == MACROS.partition("\n")[2]


def test_new_lines_follow_the_projects_format_and_no_others_do(make_repo, scanned):
    style = "BasedOnStyle: LLVM\nIndentPPDirectives: AfterHash\nIndentWidth: 3\nColumnLimit: 0\n"
    text = accepted(make_repo, scanned, {"main.cu": MACROS, ".clang-format": style})
    assert "\n#   define ADD(c, a, b) " in text.partition("#else")[0]
    assert text.partition("#else\n")[2].replace("#endif\n", "") == MACROS.partition("\n")[2]


def preprocessed(text, *flags):
    done = subprocess.run(["cpp", "-P", *flags], input=text, capture_output=True, text=True, check=True)
    return done.stdout.split()


@given(st.lists(st.sampled_from(["plain", "beside", "guarded", "comment", "empty"]), max_size=7))
def test_joining_keeps_what_each_vendor_reads(kinds):
    lines = [{"comment": "// remark\n", "empty": "\n"}.get(kind, f"line{at};\n") for at, kind in enumerate(kinds)]
    source, edits = SourceFile("a.cu", "".join(lines)), []
    for number, kind in enumerate(kinds, 1):
        start, end = source.line_span(number)
        if kind == "beside":
            edits += for_amd_beside(source, start, end, f"other{number};")
        elif kind == "guarded":
            edits += guard_lines(source, start, end, "#ifndef __HIP_PLATFORM_AMD__")
    plain = apply_edits(source.text, edits)
    [change] = tidied([Change("a.cu", source.text, plain, tuple(sorted(edits)))], Tree(None, []))
    if change.after != plain:
        for flags in ((), ("-D__HIP_PLATFORM_AMD__",)):
            assert preprocessed(change.after, *flags) == preprocessed(plain, *flags)
    runs = [kind for kind, _ in groupby(each for each in kinds if each not in ("comment", "empty"))]
    assert change.after.count("#endif") == len(runs) - runs.count("plain")
