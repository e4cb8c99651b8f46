"""Makes a setup.py build its extensions under PyTorch for ROCm too."""

from workbench.buildsys.torch.cuda_home import widen_tests
from workbench.buildsys.torch.flags import guard_flags
from workbench.buildsys.torch.syntax import Rewrite, import_torch
from workbench.model import Edit
from workbench.text.file import TextFile


def port_setup_script(file: TextFile) -> tuple[list[Rewrite], tuple[Edit, ...]]:
    """The rewrites, and all their edits. Raises SyntaxError."""
    rewrites = [*guard_flags(file), *widen_tests(file)]
    edits = tuple(edit for rewrite in rewrites for edit in rewrite.edits)
    return rewrites, (*edits, *import_torch(file)) if edits else ()
