"""Where a setup.py asks for torch's CUDA_HOME, which is None on ROCm, and so leaves its kernels out without a word."""

import ast
from collections.abc import Iterator

from workbench.buildsys.torch.syntax import ON_ROCM, Rewrite, mentions_rocm, parse_script, span_of
from workbench.text.file import TextFile

_NAME = "CUDA_HOME"


def widen_tests(file: TextFile) -> Iterator[Rewrite]:
    """A test that guards a use of the folder stays: on ROCm it would let None through."""
    script = parse_script(file)
    if any(isinstance(node, ast.Name) and node.id == _NAME and _is_stored(node) for node in ast.walk(script)):
        return
    uses = list(_uses(script, as_condition=False))
    as_folder = next((node for node, is_test in uses if not is_test), None)
    for node in (node for node, is_test in uses if is_test):
        start, end = span_of(file, node)
        message = f"{_NAME} is None on ROCm"
        if as_folder:
            yield Rewrite(start, f"{message}, and line {as_folder.lineno} needs its value", _NAME)
        else:
            yield Rewrite(start, message, _NAME, (file.edit(start, start, "("), file.edit(end, end, f" or {ON_ROCM})")))


def _is_stored(name: ast.Name) -> bool:
    return isinstance(name.ctx, ast.Store)


def _uses(node: ast.AST, as_condition: bool) -> Iterator[tuple[ast.expr, bool]]:
    """Each with whether only its presence matters. Code that knows of ROCm is left out."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) if name == _NAME:
            yield node, as_condition
        case ast.BoolOp() if mentions_rocm(node):
            return
        case ast.BoolOp(values=operands):
            for each in operands:
                yield from _uses(each, as_condition)
        case (
            ast.UnaryOp(op=ast.Not(), operand=operand)
            | ast.Compare(left=operand, comparators=[ast.Constant(value=None)])
            | ast.Call(func=ast.Name(id="bool"), args=[operand])
        ):
            yield from _uses(operand, as_condition=True)
        case ast.If(test=test) | ast.IfExp(test=test) if mentions_rocm(test):
            return
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _uses(child, as_condition=child is getattr(node, "test", None))
