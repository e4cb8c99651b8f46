"""The reading of inline PTX. What its C++ computes is tested in tests/verify/test_recorded.py."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.cxx.assembly import assembly_in
from workbench.cxx.tokens import SourceFile
from workbench.ptx.syntax import UntranslatableError
from workbench.ptx.translation import translate

NAMES = [
    "add.cc.u32",
    "mov.b64",
    "ld.v2.u32",
    "bra",
    "shfl.sync.up.b32",
    "setp.lt.s32",
    "atom.add.f32",
    "cp.async.wait_all",
]
NAMES += ["lop3.b32", "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32", "ldmatrix.x2", "cvt.rn.f16x2.f32", "@p", "L:"]
OPERANDS = ["%0", "%1", "%7", "{%0, %1}", "[%1+4]", "%%laneid", "0f3F800000", "p", "p|%0", "L", "-1", "_", "", "{", "}"]


def lines_of(code):
    return translate(list(assembly_in(SourceFile("", code)))).lines


@given(st.lists(st.tuples(st.sampled_from(NAMES), st.lists(st.sampled_from(OPERANDS), max_size=5)), max_size=3))
def test_any_text_is_translated_whole_or_refused(instructions):
    text = "".join(f"{name} {', '.join(operands)};" for name, operands in instructions)
    with suppress(UntranslatableError):
        cpp = "".join(lines_of(f'asm("{{ .reg .pred p; {text} }}" : "+r"(a) : "l"(b));'))
        assert "\0" not in cpp
        assert (cpp.count("("), cpp.count("{")) == (cpp.count(")"), cpp.count("}"))


def test_an_operand_with_an_effect_is_evaluated_once():
    lines = lines_of('asm("min.s32 %0, %1, 4;" : "=r"(*to++) : "r"(next()));')
    assert ["".join(lines).count(each) for each in ("to++", "next()")] == [1, 1]


def test_a_register_hides_no_name_of_the_program():
    lines = lines_of('asm("{ .reg .u32 t; add.u32 t, %1, 1; mov.u32 %0, t; }" : "=r"(sum) : "r"(t));')
    assert lines == ["unsigned t_2{};", "t_2 = unsigned(t) + 1u;", "sum = t_2;"]


def test_a_comment_ends_with_its_line():
    assert lines_of(r'asm("// not this; mov.u32 %0, 1;\n mov.u32 %0, 2;" : "=r"(a));') == ["a = 2u;"]


@pytest.mark.parametrize(
    ("statement", "obstacle"),
    [
        ('"wgmma.fence.sync.aligned;"', "wgmma.fence.sync.aligned"),
        ('"bar.sync 1;"', "bar.sync"),
        ('"cvt.rz.f32.f64 %0, %1;" : "=f"(a) : "d"(b)', "cvt.rz.f32.f64"),
        ('"ld.local.u32 %0, [%1];" : "=r"(a) : "l"(b)', "ld.local.u32"),
        ('"mov.u32 %0, elsewhere;" : "=r"(a)', "the operand elsewhere"),
        ('".reg .u32 shared_with_later_ones;"', "registers that other statements share"),
        ('"add.u32 %0, %0, " STEP ";" : "+r"(a)', "text that a macro puts together"),
    ],
)
def test_what_has_no_sure_translation_is_named(statement, obstacle):
    with pytest.raises(UntranslatableError, match=obstacle):
        lines_of(f"asm({statement});")
