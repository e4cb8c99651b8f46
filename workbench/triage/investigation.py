"""After a crash of the code generator: which flags avoid it, and a report for its makers. A task for a worker."""

import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.catalog.targets import COMMON_TARGETS
from workbench.cxx.symbols import demangle
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.sandbox.sandbox import Sandboxes
from workbench.text.file import encode
from workbench.triage import scratch
from workbench.triage.scratch import Compilation, NotTriedError

_LEVELS = ("-O3", "-O2", "-O1", "-O0")
# Assembly needs no other file, so this reaches the code generator even for relocatable device code.
_GENERATE_CODE = ("--cuda-device-only", "-S", "-o", "device.s")


@dataclass(frozen=True)
class Investigation:
    outcomes: tuple[tuple[str, bool], ...] = ()  # a flag, and whether the file compiles with it
    report: Path | None = None
    why_not: str = ""

    @property
    def works_with(self) -> tuple[str, ...]:
        return tuple(flag for flag, works in self.outcomes if works)

    def __str__(self) -> str:
        if self.report is None:
            return f"Nothing was tried: {self.why_not}."
        lines = [f"{'compiles' if works else 'fails':9} {flag}" for flag, works in self.outcomes]
        return "\n".join(
            [
                *lines,
                "",
                f"A report for the compiler's makers is in {self.report}",
                "It holds your source: read it before you send it.",
            ]
        )


def _variations(context: Context, failing: Compilation) -> dict[str, Compilation]:
    others = tuple(option for option in failing.options if not option.startswith("-O"))
    variations = {
        level: replace(failing, options=(*others, level)) for level in _LEVELS if level not in failing.options
    }
    known = scratch.require_toolchain(context).known_targets
    for target in dict.fromkeys([*context.targets, *COMMON_TARGETS]):
        if target in known and target not in failing.targets:
            variations[f"--offload-arch={target}"] = replace(failing, targets=(target,))
    return variations


def investigate(
    context: Context, error: BuildError, near: list[str], sandboxes: Sandboxes, folder: Path
) -> Investigation:
    try:
        logged = scratch.compilation_of(context, error, near)
        logged = replace(logged, options=tuple(option for option in logged.options if option != "-fgpu-rdc"))
        with scratch.sandbox_for(context, logged, sandboxes, ()) as sandbox:

            def run(compilation: Compilation, *more: str) -> tuple[int, str]:
                return sandbox.run(scratch.hipcc_command(context, compilation, sandbox.root, *more))

            runs = (
                (each, *run(each, *_GENERATE_CODE))
                for each in (replace(logged, targets=(one,)) for one in logged.targets)
            )
            failing, output = next(((each, output) for each, status, output in runs if status), (None, ""))
            if failing is None or not any(each.tool is error.diagnostic.tool for each in scratch.errors_of(output)):
                raise NotTriedError(f"{logged.unit} does not crash the hipcc here; a later release may have mended it")
            outcomes = tuple(
                (flag, run(each, *_GENERATE_CODE)[0] == 0) for flag, each in _variations(context, failing).items()
            )
            run(failing, "--cuda-device-only", "-E", "-o", "source.hipi")
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(sandbox.root / "source.hipi", folder / "source.hipi")
    except NotTriedError as why:
        return Investigation(why_not=str(why))
    (folder / "report.md").write_bytes(encode(_report(context, error, failing, output, outcomes)))
    return Investigation(outcomes, folder)


def _report(
    context: Context, error: BuildError, failing: Compilation, output: str, outcomes: tuple[tuple[str, bool], ...]
) -> str:
    toolchain = scratch.require_toolchain(context)
    standard = [flag for flag in failing.flags.others if flag.startswith("-std")]
    level = [option for option in failing.options if option.startswith("-O")] or ["-O3"]  # hipcc's default
    words = [
        toolchain.clang,
        *standard,
        *level,
        f"--offload-arch={failing.targets[0]}",
        "-nogpulib",
        "-nogpuinc",
        *_GENERATE_CODE,
    ]
    function = [f"Function: `{demangle(error.diagnostic.symbol)}`", ""] if error.diagnostic.symbol else []
    return "\n".join(
        [
            f"# [AMDGPU] {error.message}",
            "",
            f"HIP {'.'.join(map(str, toolchain.version))}, clang {toolchain.clang_version}, target "
            f"{failing.targets[0]}.",
            "",
            *function,
            "## Command",
            "",
            "`source.hipi` is the preprocessed source of the device pass.",
            "",
            f"    {shlex.join([*words, '-x', 'hip', 'source.hipi'])}",
            "",
            *(
                ["The build's own command:", "", f"    {error.diagnostic.command}", ""]
                if error.diagnostic.command
                else []
            ),
            "## Output",
            "",
            *(f"    {line}" for line in output.splitlines()[:200]),
            "",
            "## With other flags",
            "",
            *(f"- `{flag}`: {'compiles' if works else 'fails'}" for flag, works in outcomes),
            "",
        ]
    )
