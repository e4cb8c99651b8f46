import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.cxx.conditions import ON_AMD, evaluate, find_branches, is_nvidia_only
from workbench.cxx.definitions import is_declared_at
from workbench.cxx.tokens import SourceFile, mask

CODE = ["seen ", "a / b ", "1'000'000 ", "x < y ", "\n", "\r\n", "\t", "#define M(x) seen \\\n seen\n"]
NOT_CODE = [
    "/* hidden */",
    "/* hidden \n \" ' // hidden */",
    '// hidden " /* \n',
    "// hidden \\\r\n hidden\r\n",
    '"hidden \\" hidden // "',
    '"hidden\\\\"',
    ' R"x(hidden )" \n hidden)x"',
    ' u8R"(hidden")"',
    " '\"' ",
    " '\\'' ",
    "\n#error don't hidden\n",
    "\n#include <hidden/a.h>\n",
    "/* caf\udce9 hidden */",
]


@given(st.lists(st.sampled_from(CODE + NOT_CODE)).map("".join))
def test_masking_hides_all_but_code(text):
    masked = mask(text)
    assert "hidden" not in masked
    assert [m.start() for m in re.finditer("seen|\n", masked)] == [m.start() for m in re.finditer("seen|\n", text)]


@given(st.text("/*\"'\\\r\nR()#ifdelsn <>a1\ufeff", max_size=60))
def test_any_text_keeps_its_offsets(text):
    source = SourceFile("a.cu", text)
    assert len(source.code) == len(source.statements) == len(text)
    assert all(branch.opening.end <= branch.closing.start for branch in find_branches(source))


def test_includes_are_found_however_they_are_spaced():
    text = '\ufeff#include<a.h>\r\n  #  include "b c.h" // d\n/* #include <e.h> */\n#include MACRO\n#include <f//g.h>'
    assert [(each.header, each.quoted) for each in SourceFile("a.cu", text).includes] == [
        ("a.h", False),
        ("b c.h", True),
        ("f//g.h", False),
    ]


def test_arguments_respect_brackets_templates_and_comparisons():
    source = SourceFile("a.cu", 'f(k<int, 2>, g(1, 2) , "a,b",\n a < b, c)')
    assert [source.text[start:end] for start, end in source.arguments(1)] == [
        "k<int, 2>",
        "g(1, 2)",
        '"a,b"',
        "a < b",
        "c",
    ]


def is_declared(text):
    start = text.index("NAME")
    return is_declared_at(SourceFile("a.cu", text), start, start + 4)


@pytest.mark.parametrize(
    "text",
    [
        "#define NAME(x) x",
        "#define M(NAME) 1",
        "void NAME(int);",
        "static inline cudaError_t\nNAME(void) {",
        "template <class T> T *NAME(T a) {",
        'extern "C" int NAME();',
        "MY_API NAME(int a) { }",
        "struct NAME {",
        "typedef int NAME;",
        "typedef struct { int a; } NAME;",
        "using NAME = int;",
        "enum Kind { first, NAME = 3 };",
        "void f(float *NAME, int b)",
        "void f(int a, cudaError_t NAME)",
        "std::map<int, int> NAME;",
        "int (*NAME)(int);",
        "public:\n void NAME();",
    ],
)
def test_declarations(text):
    assert is_declared(text)


@pytest.mark.parametrize(
    "text",
    [
        "operator NAME() const { return a; }",
        "return NAME(x);",
        "else NAME(x);",
        "case NAME:",
        "#ifdef DEBUG\nNAME(x);",
        "#define FREE NAME(p)",
        "#define M(x) \\\n NAME(x)",
        "TIMER_START NAME(x);",
        "struct NAME properties;",
        "f(sizeof(struct NAME));",
        "void f(const NAME);",
        "f(flags & NAME);",
        "x = a * NAME;",
        "if (a > NAME) {",
        "f(a < b, c > NAME);",
        "p = &NAME;",
        "if (a) NAME(x);",
        "{ } NAME(x);",
        "int list[] = {1, NAME, 2};",
        "static NAME stream;",
        "default: NAME(x);",
        "cout << a << NAME(x);",
        "(void) NAME(x);",
    ],
)
def test_uses(text):
    assert not is_declared(text)


@pytest.mark.parametrize(
    ("condition", "value"),
    [
        ("defined(__HIPCC__) || defined(X)", True),
        ("!defined __HIPCC__ && X > 3", False),
        ("defined(__HIPCC__) && X", None),
        ("!(__HIP_PLATFORM_AMD__)", False),
        ("!__HIPCC__ == X", None),
        ("0", False),
    ],
)
def test_conditions(condition, value):
    assert evaluate(condition, ON_AMD) is value


def test_only_the_other_side_of_a_hip_test_is_nvidias():
    text = "#ifdef __HIPCC__\na\n#elif X\nb\n#else\nc\n#endif\n#if 0\nd\n#endif\n"
    assert [is_nvidia_only(branch) for branch in find_branches(SourceFile("a.cu", text))] == [False, True, True, False]


@given(st.text("ab_1 <#:\"'\n\xe9\udce9", max_size=30), st.text('ab_1 <#:"\xe9', min_size=1, max_size=4))
def test_the_vocabulary_finds_what_a_search_of_the_text_finds(text, clue):
    file = SourceFile("a.cu", text)
    assert file.has_any(clue, "z") == (clue in text)
    assert all(map(file.has_word, re.findall(r"\w+", text)))


def test_the_vocabulary_has_literals_and_headers_but_no_comments():
    file = SourceFile("a.cu", '#include <cub/cub.cuh>\nasm("mov %warpid;"); // thrust\n/* atomicCAS */')
    assert [file.has_any(each) for each in ("cub/", "warpid", "thrust", "atomicCAS")] == [True, True, False, False]
