"""The headers of those standard names that code often gets by chance, through another header."""

import re

_HEADERS = {
    "algorithm": "sort|stable_sort|min_element|max_element|minmax_element|find|find_if|copy|copy_n|copy_if|fill|fill_n"
    "|transform|for_each|reverse|unique|count|count_if|lower_bound|upper_bound|shuffle|random_shuffle|clamp|generate"
    "|all_of|any_of|none_of|equal|remove_if|nth_element|min|max",
    "array": "array",
    "atomic": "atomic",
    "cmath": "sqrtf?|pow|expf?|logf?|log2|fabs|floor|ceil|round|sin|cos|isnan|isinf|isfinite",
    "cstddef": "size_t|ptrdiff_t|nullptr_t|byte",
    "cstdint": r"u?int(_least|_fast)?(8|16|32|64|ptr|max)_t",
    "cstdio": "f?printf|snprintf|fopen|FILE",
    "cstdlib": "malloc|free|exit|abort|atoi|atof|getenv|s?rand",
    "cstring": "memcpy|memset|memcmp|memmove|strlen|strn?cmp|strn?cpy|strerror",
    "functional": "function|bind",
    "iostream": "cout|cerr|cin|endl",
    "limits": "numeric_limits",
    "memory": "shared_ptr|unique_ptr|make_shared|make_unique",
    "mutex": "mutex|lock_guard|unique_lock",
    "numeric": "accumulate|iota|partial_sum|inner_product",
    "optional": "optional|nullopt",
    "sstream": "[io]?stringstream",
    "stdexcept": "runtime_error|logic_error|invalid_argument|out_of_range",
    "string": "string|to_string|stoi",
    "thread": "thread|this_thread",
    "tuple": "tuple|make_tuple|tie",
    "utility": "pair|make_pair|move|forward|swap|exchange",
    "vector": "vector",
}
_C_HEADERS = {
    "assert.h": "assert",
    "float.h": "(FLT|DBL)_(MAX|MIN|EPSILON)",
    "limits.h": "(U?(CHAR|SHRT|INT|LONG|LLONG)_(MAX|MIN)|CHAR_BIT)",
    "stdint.h": "u?int(8|16|32|64|ptr)_t|U?INT(8|16|32|64)_(MAX|MIN)|SIZE_MAX",
    "stdio.h": "fprintf|sn?printf|fopen|stderr|stdout|FILE",
    "string.h": "memcmp|memmove|strlen|strn?cmp|strn?cpy",
    "time.h": "time|clock_t|CLOCKS_PER_SEC",
}


def c_header_of(name: str) -> str | None:
    return next((header for header, names in _C_HEADERS.items() if re.fullmatch(names, name)), None)


def standard_header_of(name: str) -> str | None:
    return next((header for header, names in _HEADERS.items() if re.fullmatch(names, name)), None)
