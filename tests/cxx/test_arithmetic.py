from hypothesis import given
from hypothesis import strategies as st

from workbench.cxx.arithmetic import value_of
from workbench.cxx.constants import Constants
from workbench.cxx.functions import find_functions
from workbench.cxx.tokens import SourceFile

# Python gives these operators C's precedence, and C's values.
EXPRESSIONS = st.recursive(
    st.integers(0, 40).map(str),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from("+-*&|^"), inner).map(" ".join),
        inner.map("({})".format),
        inner.map("~{}".format),
    ),
    max_leaves=8,
)


@given(EXPRESSIONS)
def test_expressions_have_their_values(expression):
    assert value_of(expression, {}.get) == eval(expression)


@given(st.text("()?:<>=!&|+-/%019xu a,", max_size=30))
def test_any_text_has_a_value_or_none(text):
    assert isinstance(value_of(text, {"a": 3}.get), int | None)


def test_constants_through_macros_enums_and_templates():
    source = SourceFile(
        "a.cu",
        """
        #define LOG 5u
        enum { kLanes = 1 << LOG, kMask = kLanes - 1 };
        static constexpr int kHalf = (int)(kLanes / 2), kOdd = -7 / 2;
        #ifdef WIDE
        #define EITHER 64
        #else
        #define EITHER 32
        #endif
        template <class T, int Width> void f() { const int kLocal = Width * sizeof(float); }
        void g() { f<int, kHalf>(); }
        """,
    )
    functions = find_functions(source)
    constants = Constants([source], lambda *_: False)
    assert [constants.value(name) for name in ("kMask", "kOdd", "EITHER", "kLocal")] == [31, -3, None, None]
    assert constants.value("kLocal", functions[0]) == 64
