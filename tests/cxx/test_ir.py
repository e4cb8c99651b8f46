import ctypes

from hypothesis import given
from hypothesis import strategies as st

from workbench.ir.syntax import first_type, split_list
from workbench.ir.types import Types

SCALARS = {"i8": ctypes.c_int8, "i16": ctypes.c_int16, "float": ctypes.c_float, "ptr addrspace(1)": ctypes.c_void_p}


def array_of(element, count):
    return f"[{count} x {element[0]}]", element[1] * count


def structure_of(members):
    fields = [(f"m{index}", each[1]) for index, each in enumerate(members)]
    return f"{{ {', '.join(each[0] for each in members)} }}", type("S", (ctypes.Structure,), {"_fields_": fields})


# Each as LLVM writes it, and as ctypes has it.
TYPES = st.recursive(
    st.sampled_from(list(SCALARS.items())),
    lambda inner: st.builds(array_of, inner, st.integers(1, 5)) | st.builds(structure_of, st.lists(inner, min_size=1)),
    max_leaves=8,
)


@given(TYPES)
def test_a_type_is_laid_out_as_in_c(pair):
    text, in_c = pair
    assert (Types({}).size_of(text), Types({}).alignment_of(text)) == (ctypes.sizeof(in_c), ctypes.alignment(in_c))


@given(st.lists(st.tuples(TYPES, st.sampled_from(["%x", '@"a, (b"', "zeroinitializer"])), min_size=1, max_size=4))
def test_operands_are_split_at_their_own_commas(operands):
    items = split_list(", ".join(f"{type} {value}" for (type, _), value in operands))
    assert [(type, rest.strip()) for type, rest in map(first_type, items)] == [(t, v) for (t, _), v in operands]
