"""Turns intrinsics and inline assembly into calls to the runtime. What it lacks stops a run that gets there."""

import re
from functools import partial

from workbench.emulator.retarget.abi import CALLER_PARAMETERS
from workbench.emulator.retarget.accesses import Accesses
from workbench.emulator.retarget.cross_lane import NOT_MODELLED_MARKER, operation_of, without_types
from workbench.emulator.retarget.emitter import Emitter, passed_bits
from workbench.emulator.retarget.origins import referenced_type
from workbench.emulator.retarget.rounding import for_each_element
from workbench.emulator.retarget.sites import Action
from workbench.ir.instruction import Call, Instruction
from workbench.ir.syntax import Operand
from workbench.ir.types import elements_of, with_element

SHARED_BYTES = "@hipwb.static_shared_bytes"

# Hints to the optimiser, to caches and to the scheduler.
_WITHOUT_EFFECT = re.compile(
    r"lifetime\..*|assume|dbg\..*|experimental\.noalias.*|invariant\.(?:start|end).*|prefetch.*|sideeffect|donothing"
    r"|s\.(?:sleep|nop|waitcnt|setprio|dcache\..*|barrier\.signal)|sched\..*|iglp\.opt|buffer\.wbinv.*"
)
_HARMLESS_ASSEMBLY = re.compile(r"(?:\s|\\0[9A]|;[^\\]*|s_(?:waitcnt|nop|sleep)[^;\\]*)*")
_IDENTITIES = re.compile(r"canonicalize|(?:launder|strip)\.invariant\.group")
_NOT_FOR_THE_HOST = re.compile(r"experimental\.constrained\..*|fptrunc\.round.*|[gs]et\.(?:rounding|fp).*|va_.*")
_CYCLE_COUNTER = re.compile(r"s_mem(?:real)?time|read\w+counter")
_REGISTERS_OF_THE_PLACE = (4, 20, 23)  # HW_ID, XCC_ID and HW_ID1
_ORDERS_BLOCKS = re.compile(r"dm_.*|(?:\w+\.)?atomic\..*")
_PURE = re.compile(r"workgroup\.id\..|.*\.ptr|mbcnt\...|wavefrontsize")
_OF_AMD = ("llvm.amdgcn.", "__ockl_")
_TRAPS = ("trap", "debugtrap", "endpgm")
# Others only share a name with AMD's: its log has the base 2, and its sin counts in turns.
_SERVED_OF_LLVM = (*_TRAPS, "readcyclecounter", "readsteadycounter", "ldexp")
_POINTER_SUFFIX = re.compile(r"\.p\d+(?:i\d+)?")


def passed(operand: Operand) -> str:
    """With the one attribute that changes how it is passed."""
    is_copied = "byval(" in operand.attributes
    return f"ptr byval({referenced_type(operand)}) align 16 {operand.value}" if is_copied else str(operand)


class Calls:
    def __init__(self, emitter: Emitter, accesses: Accesses) -> None:
        self._emitter = emitter
        self._accesses = accesses
        self._library = emitter.library

    def lower(self, instruction: Instruction, call: Call) -> None:
        module, emitter = self._library.module, self._emitter
        if not call.callee:
            self._lower_assembly(instruction, call)
        elif not call.name or call.callee in module.functions or call.callee in module.aliases:
            if any(map(self._library.options.is_own, module.lines.stack_at(instruction.location))):
                emitter.service("void", "note_call", has_site=True)
            arguments = ", ".join([CALLER_PARAMETERS, *map(passed, call.arguments)])
            emitter.add(f"call {call.type} {call.callee}({arguments})", instruction.result)
        elif operation := operation_of(call):
            self._lower_operation(instruction, call, operation)
        else:
            emitter.not_modelled(f"the function {call.name}", instruction)

    def _lower_assembly(self, instruction: Instruction, call: Call) -> None:
        is_harmless = _HARMLESS_ASSEMBLY.fullmatch(call.assembly)
        if call.assembly.startswith(NOT_MODELLED_MARKER):
            self._emitter.not_modelled(call.assembly.removeprefix(NOT_MODELLED_MARKER), instruction)
        elif is_harmless and re.match(r"=\w,0(?:,~|$)", call.constraints):  # it hides a value from the optimiser
            self._emitter.add(f"freeze {call.arguments[0]}", instruction.result)
        elif re.fullmatch(r"(?:s_)?trap\b[ \d;]*", call.assembly):
            self._emitter.service("void", "trap", has_site=True)
        elif not is_harmless or instruction.result:
            self._emitter.not_modelled(f"the inline assembly `{call.assembly[:80]}`", instruction)

    def _lower_operation(self, instruction: Instruction, call: Call, operation: str) -> None:
        emitter, plain = self._emitter, without_types(operation)
        may_have_service = call.name.startswith(_OF_AMD) or plain in _SERVED_OF_LLVM
        is_rough = " afn " in instruction.text or self._library.options.has_rough_roots
        may_have_service |= operation == "sqrt.f32" and is_rough
        if _WITHOUT_EFFECT.fullmatch(plain):
            if instruction.result:
                emitter.add(f"freeze {call.type} undef", instruction.result)
        elif _IDENTITIES.fullmatch(plain):
            emitter.add(f"freeze {call.arguments[0]}", instruction.result)
        elif plain.removesuffix(".inline") in ("memcpy", "memmove", "memset"):
            self._accesses.lower_bulk(plain.removesuffix(".inline"), call)
        elif plain.startswith("workitem.id."):
            dispatch = emitter.service("ptr", "dispatch")
            index = emitter.service("i32", "thread_id", f"ptr {dispatch}", f"i32 {'xyz'.index(plain[-1])}")
            emitter.narrow(index, 32, "i32", instruction.result)
        elif plain == "groupstaticsize":
            emitter.add(f"load i32, ptr {SHARED_BYTES}", instruction.result)
        elif plain == "s.getreg" and int(call.arguments[0].value) % 64 not in _REGISTERS_OF_THE_PLACE:
            emitter.not_modelled("a hardware register", instruction)
        elif may_have_service and (service := self._service_for("trap" if plain in _TRAPS else operation)):
            self._call_service(instruction, call, service, plain)
        elif plain in ("maxnum", "minnum") and elements_of(call.type)[1] == "half":
            self._lower_extreme_of_halves(instruction, call, "ogt" if plain == "maxnum" else "olt")
        elif plain in ("fma", "fmuladd") and elements_of(call.type)[1] == "half":  # the host would round twice
            fuse = partial(emitter.service, "half", "fused_halves")
            for_each_element(emitter, call.type, call.arguments, instruction.result, fuse)
        elif call.name.startswith(_OF_AMD) or _NOT_FOR_THE_HOST.fullmatch(plain):
            emitter.not_modelled(f"the instruction {plain}", instruction)
        else:
            self._keep(instruction, call)

    def _lower_extreme_of_halves(self, instruction: Instruction, call: Call, beats: str) -> None:
        """LLVM 15 cannot compile its own for x86."""
        emitter, (first, second), flags = self._emitter, call.arguments, with_element(call.type, "i1")
        tests = (emitter.value(f"fcmp {each}, {first.value}") for each in (f"{beats} {second}", f"uno {first}"))
        takes_second = emitter.value(f"or {flags} {', '.join(tests)}")
        emitter.add(f"select {flags} {takes_second}, {second}, {first}", instruction.result)

    def _service_for(self, operation: str) -> str | None:
        """With the types in its name, or else the one for all types."""
        names = (each.replace(".", "_") for each in (_without_repeats(operation), without_types(operation)))
        return next((name for name in names if f"hipwb_{name}" in self._library.options.services), None)

    def _call_service(self, instruction: Instruction, call: Call, service: str, plain: str) -> None:
        emitter, arguments = self._emitter, list(call.arguments)
        self._library.may_order_blocks |= _ORDERS_BLOCKS.fullmatch(plain) is not None
        self._library.reads_cycle_counter |= _CYCLE_COUNTER.fullmatch(service) is not None
        self._library.uses_images |= "image_" in service
        self._library.prints |= plain.startswith(("printf_", "fprintf_"))
        if "atomic." in plain or plain == "ds.fadd":
            emitter.site(Action.ATOMIC, call.type)
            size = self._library.module.types.size_of(call.type)
            address = self._accesses.checked(arguments[0], size)
            arguments[0] = Operand("ptr", self._accesses.unless_dropped(arguments[0], address, size))
        for index, each in enumerate(arguments):
            if bits := passed_bits(each.type):
                arguments[index] = Operand(f"i{bits}", emitter.widened(each, bits))
        bits = passed_bits(call.type)
        value = emitter.service(
            f"i{bits}" if bits else call.type, service, *arguments, has_site=not _PURE.fullmatch(plain)
        )
        if bits:
            emitter.narrow(value, bits, call.type, instruction.result)
        elif value:
            emitter.emitted[-1].result = instruction.result

    def _keep(self, instruction: Instruction, call: Call) -> None:
        """One of LLVM's own intrinsics, which the host has too."""
        self._emitter.call(call.type, _POINTER_SUFFIX.sub(".p0", call.name), *call.arguments)
        self._emitter.emitted[-1].result = instruction.result


def _without_repeats(operation: str) -> str:
    """Such as atomic.fadd.f32 for atomic.fadd.f32.p1.f32."""
    return _POINTER_SUFFIX.split(operation)[0]
