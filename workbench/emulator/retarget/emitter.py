"""Collects the instructions that replace one of the GPU's, and what they need from outside the function."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count

from workbench.emulator.like import Like
from workbench.emulator.retarget.abi import BLOCK, THREAD, string_constant
from workbench.emulator.retarget.sites import Action, Site
from workbench.ir.instruction import Instruction
from workbench.ir.module import Module
from workbench.ir.syntax import Operand
from workbench.ir.types import bits_of, is_vector
from workbench.model import Location
from workbench.text.paths import is_compat


@dataclass(frozen=True)
class Options:
    like: Like
    services: Collection[str]  # the functions that the runtime defines
    own_folder: str  # of the project's sources, as the compiler has named it
    has_rough_roots: bool = False  # before LLVM 18, llvm.sqrt is the bare instruction, which libraries then refine
    is_traced: bool = False
    varies_rounding: bool = False
    is_observed: bool = False  # see runtime/core/observing.h

    def is_own(self, line: Location) -> bool:
        return (line.path.startswith(self.own_folder) and not is_compat(line.path)) or "hiprtc-source-" in line.path


@dataclass
class Library:
    """What the functions of one library share."""

    module: Module
    options: Options
    sites: list[Site]
    globals: dict[str, str] = field(default_factory=dict)  # declarations and strings, by name
    may_order_blocks: bool = False
    prints: bool = False
    reads_cycle_counter: bool = False
    uses_images: bool = False  # textures or surfaces, whose descriptions lie outside the allocations
    basic_blocks: list[list[Location]] = field(default_factory=list)  # the project's lines in each that is observed

    @property
    def depends_on_order(self) -> bool:
        return self.may_order_blocks or self.prints


class Emitter:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.emitted: list[Instruction] = []
        self.invariant_loads: set[str] = set()
        self._original: Instruction | None = None
        self._site = 0
        self._numbers = count()

    def begin(self, original: Instruction) -> None:
        self._original, self._site = original, 0

    def site(self, action: Action = Action.OTHER, type: str = "") -> int:
        """The first call for an instruction says what it does."""
        if not self._site and self._original:
            self._site = len(self.library.sites)
            stack = self.library.module.lines.stack_at(self._original.location)
            self.library.sites.append(Site(tuple(stack), action, type))
        return self._site

    def add(self, text: str, result: str | None = None) -> None:
        self.emitted.append(Instruction(result, text))

    def value(self, text: str) -> str:
        self.add(text, name := f"%hipwb.{next(self._numbers)}")
        return name

    def call(self, type: str, name: str, *arguments: Operand | str) -> str:
        """Of an intrinsic, or of any function that needs no caller."""
        typed = [str(each) for each in arguments]
        types = [each.type if isinstance(each, Operand) else each.partition(" ")[0] for each in arguments]
        self.library.globals.setdefault(f"@{name}", f"declare {type} @{name}({', '.join(types)})")
        text = f"call {type} @{name}({', '.join(typed)})"
        if type != "void":
            return self.value(text)
        self.add(text)
        return ""

    def service(self, type: str, name: str, *arguments: Operand | str, has_site: bool = False) -> str:
        """Of one of the runtime's functions. A `Caller` travels as a pointer and 64 bits."""
        caller = self.value(f"or i64 {THREAD}, {self.site() << 32}") if has_site else THREAD
        return self.call(type, f"hipwb_{name}", f"ptr {BLOCK}", f"i64 {caller}", *arguments)

    def not_modelled(self, what: str, original: Instruction) -> None:
        """This stops only a run that gets there."""
        name = f"@hipwb.text.{len(self.library.globals)}"
        self.library.globals[name] = string_constant(name, what)
        self.service("void", "not_modelled", f"ptr {name}", has_site=True)
        if original.result:
            self.add(f"freeze {original.type(self.library.module.types)} undef", original.result)

    def widened(self, operand: Operand, bits: int) -> str:
        """Its bits, as an integer of at least that size."""
        if operand.type.startswith("ptr"):
            return self.value(f"ptrtoint {operand} to i{bits}")
        own = bits_of(operand.type)
        integer = operand.value if operand.type[0] == "i" else self.value(f"bitcast {operand} to i{own}")
        return integer if own == bits else self.value(f"zext i{own} {integer} to i{bits}")

    def narrow(self, integer: str, bits: int, type: str, result: str | None) -> None:
        """The opposite."""
        if type.startswith("ptr"):
            return self.add(f"inttoptr i{bits} {integer} to {type}", result)
        own = bits_of(type)
        narrowed = integer if own == bits else self.value(f"trunc i{bits} {integer} to i{own}")
        return self.add(f"bitcast i{own} {narrowed} to {type}", result)


def passed_bits(type: str) -> int | None:
    """The size of the integer that stands for this type in a call to the runtime, where one does."""
    if type in ("i1", "i8", "i16") or (is_vector(type) and bits_of(type) <= 64):
        return 32 if bits_of(type) <= 32 else 64
    return None
