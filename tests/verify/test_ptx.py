"""The rewriting of the baseline's inline PTX. What it computes is tested in test_recorded.py."""

from hypothesis import given
from hypothesis import strategies as st

from workbench.verify.ptx import with_ptx_modelled

PIECES = ["add.u32", "mov.b64", "ld.global.v2.u32", "bra", "shfl.sync.up.b32", "wgmma.fence.sync", ".reg .pred p", "@p"]
PIECES += ["%0", "%1", "%7", "{%0, %1}", "[%1+4]", "%%laneid", "0f3F800000", "L:", ",", ";", "{", "}", "|", '"\n"']


@given(st.lists(st.sampled_from(PIECES), max_size=10), st.sampled_from(["\n", "\r\n"]))
def test_any_statement_keeps_the_lines_around_it(pieces, line_end):
    statement = f'asm volatile("mov.u32 %0, 1; {" ".join(pieces)}"\n : "=r"(a) : "r"(b));'
    text = f"int before;\n{statement}\nint after;\n".replace("\n", line_end)
    modelled = with_ptx_modelled(text)
    assert '"=r"(a)' not in modelled
    assert modelled.count(line_end) == text.count(line_end)
    assert modelled.startswith(f"int before;{line_end}")
    assert modelled.endswith(f";{line_end}int after;{line_end}")


def test_an_unknown_instruction_is_named():
    assert "not modelled: the PTX instruction wgmma.fence.sync" in with_ptx_modelled('asm("wgmma.fence.sync;");')


def test_the_hosts_assembly_is_left_alone():
    assert with_ptx_modelled(text := 'asm volatile("rdtsc" : "=a"(low), "=d"(high));') == text
