from hypothesis import given
from hypothesis import strategies as st

from workbench.cxx.conditions import conjuncts
from workbench.cxx.functions import find_functions, operand_before, operand_from
from workbench.cxx.tokens import SourceFile

DEFINITIONS = {
    "template <class T, int N = (2)>\n__global__ void __launch_bounds__(256) sum(T *a) { if (a) { f(); } }": "sum",
    "inline float2 operator/(float2 a, float2 b) { return {}; }": "operator/",
    "template <> int pick<float>(float) { return '}'; }": "pick",
    "BOUNDS(64) void tuned() noexcept(true) {}": "tuned",
    "auto late(int a) -> decltype(a) { auto f = [](int) { return 1; }; return f(a); }": "late",
}
OTHERS = ["int declared(int);", "int table[] = {1, 2};", "enum E { a };", "// void no() {}", "#define M(x) { x; }"]
SCOPES = ["{}", "namespace n {{\n{}\n}}", "struct S {{\npublic:\n{}\n}};", 'extern "C" {{\n{}\n}}']


@given(st.lists(st.tuples(st.sampled_from([*DEFINITIONS, *OTHERS]), st.sampled_from(SCOPES))))
def test_definitions_are_found_whole_in_any_scope(parts):
    source = SourceFile("a.cu", "\n".join(scope.format(text) for text, scope in parts))
    found = [(source.text[each.start : each.end], each.name) for each in find_functions(source)]
    assert found == [(text, DEFINITIONS[text]) for text, _ in parts if text in DEFINITIONS]


def test_operands():
    source = SourceFile("a.cu", "x = p->a[i + 1].b(2) + (c * d) * e;")
    plus = source.text.index(" + (") + 1
    spans = operand_before(source, plus), operand_from(source, plus + 1)
    assert [source.text[start:end] for start, end in spans] == ["p->a[i + 1].b(2)", "(c * d)"]


def test_conjuncts():
    assert conjuncts("(defined(A) && (B || C) && ((D > 1)))") == ["defined(A)", "(B || C)", "D > 1"]
