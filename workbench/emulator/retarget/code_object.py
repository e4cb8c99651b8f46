"""From a code object to the IR as AMD's optimiser leaves it, and from there to libraries for the host."""

import re
import shlex
import shutil
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from workbench.emulator.retarget.abi import WaitKind
from workbench.emulator.retarget.assembly import with_known_assembly_translated
from workbench.emulator.retarget.cross_lane import MAY_WAIT
from workbench.emulator.retarget.emitter import Options
from workbench.emulator.retarget.library import kernel_library, module_variables, variables_library
from workbench.emulator.retarget.undefined import with_undefined_results_checked
from workbench.emulator.retarget.waits import Wait, plan_waits
from workbench.ir.module import Function, Module
from workbench.ir.syntax import NAME, end_of_brackets, unquoted
from workbench.storage.cache import draft_of
from workbench.text.file import decode, digest, encode
from workbench.toolchain.llvm import Llvm, ToolError

_BITCODE_START = b"BC\xc0\xde5\x14"
_DEVICE_LIBRARY_FUNCTION = re.compile(
    r"^define [a-z_ ]*?\b(?:internal|hidden|protected) (.*@__ockl_(\w+)\(.*)\n(?:.*\n)*?\}\n", re.M
)
# These talk to the driver or to fixed hardware, so their bodies are of no use even where the runtime lacks them.
_NEEDS_HARDWARE = re.compile(r"grid_sync|multi_grid_\w+|image_\w+|hostcall_\w+|call_host_function|gws_\w+")
_UNOPTIMISED = "cgscc(inline,function(sroa,instsimplify,simplifycfg))"  # only so that it is not hopelessly slow
_CHECK = re.compile(r"(?m)^.*\bcall \w+ @hipwb_(?:check_|observe|reach).*")
_MAX_INLINED_CHECKS = 400
_MAX_LINES_FOR_REGISTER_ALLOCATION = 20_000


class NotModelledError(Exception):
    """Its text completes "… cannot be emulated"."""


def _without_bodies(text: str, services: Collection[str]) -> str:
    """Before the optimiser inlines them."""

    seen: set[str] = set()

    def is_replaced(name: str) -> bool:
        return f"hipwb_{name}" in services or _NEEDS_HARDWARE.fullmatch(name) is not None

    def declared(found: re.Match[str]) -> str:
        if not is_replaced(found[2]):
            return found[0]
        if found[2] in seen:
            return ""
        seen.add(found[2])
        return f"declare {found[1][: end_of_brackets(found[1], found.end(2) - found.start(1))]} convergent\n"

    # With -fgpu-rdc each source brings its own copy, which the linker numbers.
    text = re.sub(
        r"@__ockl_(\w+)\.\d+", lambda found: f"@__ockl_{found[1]}" if is_replaced(found[1]) else found[0], text
    )
    return _DEVICE_LIBRARY_FUNCTION.sub(declared, text)


def _without_attributes(text: str, *names: str) -> str:
    unwanted = re.compile(rf" (?:{'|'.join(names)})(?= )")
    return re.sub(r"(?m)^attributes #.*", lambda group: unwanted.sub("", group[0]), text)


def _quick_to_compile(text: str, *, is_observed: bool) -> tuple[str, str]:
    """With the host compiler's flags. Allocating registers takes minutes where thousands of checks branch."""
    if text.count("\n") > _MAX_LINES_FOR_REGISTER_ALLOCATION:
        return _CHECK.sub(r"\g<0> noinline", text), "-O1 -mllvm -regalloc=fast -mllvm -optimize-regalloc=0"
    if len(_CHECK.findall(text)) > _MAX_INLINED_CHECKS:
        return _CHECK.sub(r"\g<0> noinline", text), "-O1"
    # A thread that is idle between two barriers does little but jump, and aligned targets make that quicker.
    return text, "-O1" if is_observed else "-O2 -mllvm -align-all-nofallthru-blocks=5"


class CodeObject:
    """All that is made of it is kept in `folder`, which must be its own for these options."""

    def __init__(self, file: Path, folder: Path, llvm: Llvm, inlined: Path, options: Options) -> None:
        self._file = file
        self._folder = folder
        self._llvm = llvm
        self._inlined = inlined
        self._options = options
        folder.mkdir(parents=True, exist_ok=True)

    def _embedded(self, scratch: Path) -> tuple[str, list[str]]:
        """The IR before optimisation, and the compiler's arguments."""
        shutil.copyfile(self._file, scratch / "code")
        try:
            dumps = "--dump-section .llvmbc=bitcode --dump-section .llvmcmd=command"
            self._llvm.run(f"{self._llvm.tool('llvm-objcopy')} {dumps} code", scratch)
        except ToolError:
            raise NotModelledError("GPU code that is prebuilt, and so has no IR,") from None
        # With -fgpu-rdc there is a module for each source.
        parts = (scratch / "bitcode").read_bytes().split(_BITCODE_START)[1:]
        for index, part in enumerate(parts):
            (scratch / f"{index}.bc").write_bytes(_BITCODE_START + part)
        inputs = " ".join(f"{index}.bc" for index in range(len(parts)))
        link, command = f"{self._llvm.tool('llvm-link')} -S", decode((scratch / "command").read_bytes()).split("\0")
        self._llvm.run(f"{link} {inputs} -o linked.ll", scratch)
        if "__HIPCC_RTC__" in command and (libraries := self._device_libraries(command)):
            self._llvm.run(f"{link} --only-needed --internalize linked.ll {libraries} -o linked.ll", scratch)
        return decode((scratch / "linked.ll").read_bytes()), command

    def _device_libraries(self, command: list[str]) -> str:
        """Those that hipcc would link before it embeds the IR. hipRTC does so only afterwards."""
        flushes = "-fgpu-flush-denormals-to-zero" * any(word.startswith("-fdenormal-fp-math-f32=p") for word in command)
        hipcc = f"{shlex.quote(self._llvm.toolchain.hipcc)} --offload-arch={self._options.like.target}"
        plan = self._llvm.run(f"{hipcc} {flushes} -### --cuda-device-only -c -x hip /dev/null")
        return shlex.join(re.findall(r'"-mlink-builtin-bitcode" "(.*?)"', plan))

    def _opt(self, text: str, passes: str, flags: list[str], scratch: Path, result: Path) -> None:
        (scratch / "in.ll").write_bytes(encode(text))
        words = [f"-mcpu={self._options.like.target}", f"-passes={passes},function(instnamer)", *flags]
        self._llvm.run(f"{self._llvm.tool('opt')} -S -disable-verify {shlex.join(words)} in.ll -o out.ll", scratch)
        (scratch / "out.ll").replace(result)

    @cached_property
    def _optimised(self) -> Module:
        """A fault such as a spin lock shows only here, as it does in the real instructions."""
        if not (file := self._folder / "optimised.ll").exists():
            with self._llvm.scratch(self._folder) as scratch:
                text, command = self._embedded(scratch)
                text = with_undefined_results_checked(_without_bodies(text, self._options.services), self._options)
                level = next((word[1:] for word in reversed(command) if re.fullmatch(r"-O\w*", word)), "O0")
                flags = list(dict.fromkeys(word for word in command if word.startswith("-amdgpu-")))
                if level == "O0":
                    self._opt(_without_attributes(text, "optnone", "noinline"), _UNOPTIMISED, flags, scratch, file)
                else:
                    level = level if re.fullmatch("O[123sz]", level) else "O3" if level == "Ofast" else "O1"
                    self._opt(text, f"default<{level}>", flags, scratch, file)
        return Module(with_known_assembly_translated(decode(file.read_bytes())))

    @cached_property
    def _structured(self) -> Module:
        """With every wait inlined into its kernel, and branches in the order in which AMD's backend puts them."""
        if not (file := self._folder / "structured.ll").exists():
            module = self._optimised
            waiting = {name for name in module.functions if self._callees_may_wait(name, with_itself=True)}

            def forced(header: re.Match[str]) -> str:
                is_forced = header[2] in waiting and not module.functions[header[2]].is_kernel
                return f"{header[1]} alwaysinline{header[3]}" if is_forced else header[0]

            text = re.sub(rf"(?m)^(define [^@]*(@{NAME}).*?)( #\d+ .*)", forced, module.text)
            switches = "lower-switch" if self._llvm.version >= 19 else "lowerswitch"
            passes = f"always-inline,function({switches},fix-irreducible,unify-loop-exits,structurizecfg)"
            with self._llvm.scratch(self._folder) as scratch:
                self._opt(_without_attributes(text, "optnone", "noinline"), passes, [], scratch, file)
        return Module(decode(file.read_bytes()))

    def _callees_may_wait(self, name: str, *, with_itself: bool) -> bool:
        functions = self._optimised.functions
        reached = self._optimised.reached_from([name])[not with_itself :]
        return any(MAY_WAIT.search(functions[each].body) for each in reached if each in functions)

    def _with_waits(self, kernel: Function, *, has_lane_race: bool) -> tuple[Module, Function, list[Wait]]:
        if not self._callees_may_wait(kernel.name, with_itself=False):
            waits = plan_waits(self._optimised, kernel, has_lane_race=has_lane_race)
            if all(wait.kind is WaitKind.BARRIER for wait in waits):
                return self._optimised, kernel, waits
        module = self._structured
        kernel = module.functions[kernel.name]
        return module, kernel, plan_waits(module, kernel, has_lane_race=has_lane_race)

    def _compile(self, text: str, library: Path, *needed: Path, is_observed: bool = False) -> None:
        llvm, (text, flags) = self._llvm, _quick_to_compile(text, is_observed=is_observed)
        with llvm.scratch(self._folder) as scratch:
            (scratch / "host.ll").write_bytes(encode(text))
            llvm.run(
                f"{llvm.tool('llvm-link')} --only-needed --internalize host.ll "
                f"{llvm.path(self._inlined)} -o host.bc && "
                f"{llvm.clang} -w {flags} -march=native -fPIC -shared -fuse-ld=lld -Wl,-Bsymbolic host.bc "
                f"{' '.join(map(llvm.path, needed))} -lm -o host.so",
                scratch,
            )
            (scratch / "host.so").replace(library)

    def variables(self) -> Path | None:
        library, none = self._folder / "variables.so", self._folder / "no-variables"
        if not (library.exists() or none.exists()):
            if module_variables(self._optimised):
                self._compile(variables_library(self._optimised, self._options), library)
            else:
                none.touch()
        return library if library.exists() else None

    def kernel(self, name: str, options: Options, *, has_lane_race: bool) -> Path | None:
        """Its map lies beside the library, as JSON."""
        forms = {
            "traced": options.is_traced,
            "rounded": options.varies_rounding,
            "observed": options.is_observed,
            "lockstep": has_lane_race,
        }
        library = self._folder / ("-".join([digest(name, 8), *filter(forms.get, forms)]) + ".so")
        if not library.exists():
            kernels = (each for each in self._optimised.functions.values() if each.is_kernel)
            if not (kernel := next((each for each in kernels if unquoted(each.name) == name), None)):
                return None
            text, kernel_map = kernel_library(*self._with_waits(kernel, has_lane_race=has_lane_race), options)
            kernel_map.save(draft := draft_of(library))
            draft.replace(library.with_suffix(".json"))
            self._compile(text, library, *filter(None, [self.variables()]), is_observed=options.is_observed)
        return library
