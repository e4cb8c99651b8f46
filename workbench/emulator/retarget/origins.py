"""What a pointer points into, where the function's own text shows that."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from workbench.emulator.retarget.abi import PRIVATE_SPACE, SHARED_SPACE
from workbench.ir.instruction import Instruction
from workbench.ir.module import Function, Module
from workbench.ir.syntax import Operand, address_space, end_of_brackets, first_type, globals_in

_LAUNCH_DATA = re.compile(r"llvm\.amdgcn\.(?:dispatch|implicitarg|kernarg\.segment)\.ptr")


class Region(Enum):
    ANYWHERE = auto()
    SHARED = auto()
    PRIVATE = auto()
    VARIABLE = auto()
    CONSTANT = auto()
    LAUNCH_DATA = auto()  # arguments and sizes: the same for all threads, and never written


@dataclass(frozen=True)
class Origin:
    region: Region
    start: str = ""  # the object, where it is known
    size: int | None = None
    has_fixed_offset: bool = False


def referenced_type(parameter: Operand) -> str | None:
    """Of a parameter that is a pointer to the argument."""
    if not (found := re.search(r"\bby(?:ref|val)\(", parameter.attributes)):
        return None
    return parameter.attributes[found.end() : end_of_brackets(parameter.attributes, found.end() - 1) - 1]


def allocated_size(alloca: Instruction, module: Module) -> int | None:
    """None where only a run tells."""
    counts = [item.split()[1] for item in alloca.items[1:] if re.match(r"i\d+ ", item)]
    count = counts[0] if counts else "1"
    return module.types.size_of(first_type(alloca.items[0])[0]) * int(count) if count.isdigit() else None


class Origins:
    def __init__(self, module: Module, function: Function) -> None:
        self._module = module
        self._function = function
        self._parameters = {each.value: each for each in function.parameters}

    def of(self, pointer: Operand) -> Origin:
        value, spaces, is_fixed = pointer.value, {address_space(pointer.type)}, True
        while (step := self._function.definitions.get(value)) and step.opcode in ("getelementptr", "addrspacecast"):
            is_fixed &= not any(" %" in item for item in step.items[2:])
            value = step.source.value
            spaces.add(address_space(step.source.type))
        if known := self._object(value, is_fixed):
            return known
        region = Region.SHARED if SHARED_SPACE in spaces else Region.PRIVATE if PRIVATE_SPACE in spaces else None
        return Origin(region or Region.ANYWHERE)

    def _object(self, value: str, is_fixed: bool) -> Origin | None:
        module = self._module
        if step := self._function.definitions.get(value):
            if step.opcode == "alloca":
                return Origin(Region.PRIVATE, value, allocated_size(step, module), is_fixed)
            is_launch_data = step.call and _LAUNCH_DATA.fullmatch(step.call.name)
            return Origin(Region.LAUNCH_DATA, value, None, is_fixed) if is_launch_data else None
        if parameter := self._parameters.get(value):
            type = referenced_type(parameter) if self._function.is_kernel else None
            return Origin(Region.LAUNCH_DATA, value, module.types.size_of(type), is_fixed) if type else None
        names = globals_in(value)
        if len(names) != 1 or not (variable := module.variables.get(names[0])):
            return None
        if variable.address_space == SHARED_SPACE:
            # All dynamic shared memory is one object, whatever it is called.
            return Origin(Region.SHARED, variable.name if variable.initializer else "dynamic", None, is_fixed)
        region = Region.CONSTANT if variable.is_constant and not variable.is_set_by_host else Region.VARIABLE
        return Origin(region, variable.name, module.types.size_of(variable.type), is_fixed)
