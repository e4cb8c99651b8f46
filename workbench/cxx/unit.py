"""What rules ask of a file that libclang has parsed. Only worker processes may do this: it can crash."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

from workbench.cxx.tokens import Position, SourceFile
from workbench.cxx.tree import Tree
from workbench.text.file import decode, encode
from workbench.toolchain.parser import Parser

_ERROR = 3
_INTEGER = 1  # CXEval_Int

Cursor = Any  # clang.cindex has no type annotations


def kind_of(cursor: Cursor) -> str:
    try:
        return str(cursor.kind.name)
    except ValueError:  # the bindings know fewer kinds than the library
        return "UNKNOWN"


def _is_expression(cursor: Cursor) -> bool:
    return kind_of(cursor).endswith(("_EXPR", "_OPERATOR", "_LITERAL"))


def integer_value(cursor: Cursor) -> int | None:
    import ctypes

    from clang import cindex

    library = cindex.conf.lib
    library.clang_Cursor_Evaluate.argtypes, library.clang_Cursor_Evaluate.restype = [cindex.Cursor], ctypes.c_void_p
    library.clang_EvalResult_getAsLongLong.restype = ctypes.c_longlong
    if not (result := ctypes.c_void_p(library.clang_Cursor_Evaluate(cursor))):
        return None
    is_integer = library.clang_EvalResult_getKind(result) == _INTEGER
    value = int(library.clang_EvalResult_getAsLongLong(result)) if is_integer else None
    library.clang_EvalResult_dispose(result)
    return value


class ParsedUnit:
    """A file and what it includes. Each pass is parsed when it is first asked for."""

    def __init__(self, path: str, tree: Tree, parser: Parser) -> None:
        self.path = path
        self._tree = tree
        self.parser = parser
        self._sources: dict[str, SourceFile | None] = {}

    @cached_property
    def host(self) -> Any:
        return self.parser.parse(self._tree.root / self.path, "--cuda-host-only")

    @cached_property
    def device(self) -> Any:
        return self.parser.parse(self._tree.root / self.path, "--cuda-device-only")

    def inputs(self) -> set[str]:
        """What the host pass read, short of the toolchain's own files: from the root if tracked, else absolute."""
        names = {os.path.normpath(each.include.name) for each in self.host.get_includes()}
        found = {name for name in names if self._source(name) or not name.startswith(self.parser.own_folders)}
        if any("file not found" in each.spelling for each in self.errors(self.host, anywhere=True)):
            found.update(self.parser.include_folders, map(os.path.dirname, [self._tree.root / self.path, *found]))
        return {source.path if (source := self._source(name)) else name for name in found}

    def errors(self, unit: Any, *, anywhere: bool = False) -> list[Any]:
        """By default those in the repository's files: against newer HIP, libclang also objects to HIP's own headers."""
        errors = (each for each in unit.diagnostics if each.severity >= _ERROR and each.location.file)
        return [each for each in errors if anywhere or self.source_at(each.location)]

    def source_at(self, location: Any) -> SourceFile | None:
        return self._source(location.file.name) if location.file else None

    def _source(self, name: str) -> SourceFile | None:
        if name not in self._sources:
            path = os.path.normpath(name).removeprefix(f"{self._tree.root}/")
            self._sources[name] = self._tree.get(path) if path in self._tree.paths else None
        return self._sources[name]

    def cursors(self, unit: Any, near: Collection[tuple[str, int]] | None = None) -> Iterator[Cursor]:
        """Every node of the repository's own declarations; or only of those that hold a (path, offset) in `near`."""
        lines = defaultdict(list)
        for path, offset in near or ():
            if source := self._tree.get(path):
                lines[path].append(source.location(offset).line)
        scopes = [unit.cursor]
        while scopes:
            for declaration in scopes.pop().get_children():
                if (source := self.source_at(declaration.location)) is None:
                    continue
                extent = declaration.extent
                if near is not None and not any(
                    extent.start.line <= line <= extent.end.line for line in lines[source.path]
                ):
                    continue
                if kind_of(declaration) == "NAMESPACE":
                    scopes.append(declaration)
                    continue
                pending = [declaration]
                while pending:
                    cursor = pending.pop()
                    yield cursor
                    pending.extend(reversed(list(cursor.get_children())))

    def expressions_at(self, starts: Collection[tuple[str, int]]) -> Iterator[tuple[tuple[str, int], Cursor]]:
        """The outermost expression that begins at each (path, offset), in whichever pass compiles it."""
        missing = set(starts)
        for side in ("host", "device"):
            if not missing:
                return
            for cursor in self.cursors(getattr(self, side), None if self._is_in_macro(missing) else missing):
                written = self.written_at(cursor) if _is_expression(cursor) else None
                if written and (start := (written.source.path, written.offset)) in missing:
                    missing.remove(start)
                    yield start, cursor

    def nodes_at(self, starts: Collection[tuple[str, int]], kind: str) -> Iterator[tuple[tuple[str, int], Cursor]]:
        """The innermost node of a kind that begins at each (path, offset), in the host pass, which sees kernels too."""
        found = {}
        for cursor in self.cursors(self.host, None if self._is_in_macro(starts) else starts) if starts else ():
            written = self.written_at(cursor) if kind_of(cursor) == kind else None
            if written and (start := (written.source.path, written.offset)) in starts:
                found[start] = cursor
        return iter(found.items())

    def _is_in_macro(self, starts: Collection[tuple[str, int]]) -> bool:
        """Then it may be used anywhere."""
        return any((source := self._tree.get(path)) and source.directive_at(offset) for path, offset in starts)

    def written_at(self, cursor: Cursor, *, end: bool = False) -> Position | None:
        """Where a node begins in the text; for a macro's argument, where the argument was written."""
        import ctypes

        from clang import cindex

        file, offset = cindex.c_object_p(), ctypes.c_uint()
        locate = cindex.conf.lib.clang_getFileLocation
        locate.argtypes = [cindex.SourceLocation, *[ctypes.c_void_p] * 4]
        locate(cursor.extent.end if end else cursor.extent.start, ctypes.byref(file), None, None, ctypes.byref(offset))
        source = self._source(cindex.File(file).name) if file else None
        # libclang counts bytes, and the rest of the workbench counts characters.
        if source is None:
            return None
        return Position(
            source, offset.value if source.text.isascii() else len(decode(encode(source.text)[: offset.value]))
        )
