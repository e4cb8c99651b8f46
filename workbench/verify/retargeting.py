"""Answers a running program's requests for its kernels. runtime/core/requests.cpp is the other side."""

import os
from dataclasses import replace
from pathlib import Path

from workbench.emulator.like import Like
from workbench.emulator.llvm import Llvm, ToolError
from workbench.emulator.retarget.code_object import CodeObject, NotModelledError
from workbench.emulator.retarget.emitter import Options
from workbench.emulator.retarget.sites import KernelMap
from workbench.emulator.runtime_library import RuntimeLibrary
from workbench.text.file import decode, encode
from workbench.verify.environment import Mode


class Retargeter:
    def __init__(self, llvm: Llvm, runtime: RuntimeLibrary, like: Like, cache: Path) -> None:
        self._llvm = llvm
        self._runtime = runtime
        self._options = Options(like, runtime.services, has_rough_roots=llvm.version < 18)
        self._cache = cache / runtime.folder.name
        self._code_objects: dict[str, CodeObject] = {}
        self.maps: dict[str, KernelMap] = {}  # by the path of the kernel's library, as the program knows it

    def serve(self, folder: Path, mode: Mode) -> None:
        """Those that are waiting in a run's folder."""
        for name in os.listdir(folder / "requests"):
            request = folder / "requests" / name
            code, _, kernel = decode(request.read_bytes()).partition("\n")
            request.unlink()
            (folder / "answer").write_bytes(encode(self._answer(folder, code, kernel, mode)))
            (folder / "answer").rename(folder / "answers" / name)

    def _answer(self, folder: Path, code: str, kernel: str, mode: Mode) -> str:
        code = os.path.basename(code)
        if code not in self._code_objects:
            file, inlined = folder / "code" / code, self._runtime.inlined
            self._code_objects[code] = CodeObject(file, self._cache / code, self._llvm, inlined, self._options)
        try:
            code_object = self._code_objects[code]
            options = replace(self._options, is_traced=mode.is_traced, varies_rounding=bool(mode.rounding_seed))
            library = code_object.kernel(kernel, options) if kernel else code_object.variables()
        except NotModelledError as error:
            return str(error)
        except (ToolError, ValueError, LookupError) as error:  # IR that is new to the reader
            return f"GPU code that cannot be retargeted ({error})"
        if library is None:
            return ""
        there = self._llvm.toolchain.launcher.there(library)
        if kernel and there not in self.maps:
            self.maps[there] = KernelMap.load(library.with_suffix(".json"))
        return there
