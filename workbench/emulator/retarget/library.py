"""Puts the host's IR together: a library for each kernel, and one for the variables that a module's kernels share."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from workbench.emulator.retarget import resumable, rows
from workbench.emulator.retarget.abi import (
    CALLER_PARAMETERS,
    MAX_BLOCK_THREADS,
    PAGE_BYTES,
    SHARED_SPACE,
    KernelCode,
    string_constant,
)
from workbench.emulator.retarget.calls import SHARED_BYTES, passed
from workbench.emulator.retarget.emitter import Library, Options
from workbench.emulator.retarget.lowering import lower
from workbench.emulator.retarget.shared_memory import SharedLayout, with_shared_addresses
from workbench.emulator.retarget.sites import KernelMap, Site
from workbench.emulator.retarget.waits import Wait
from workbench.ir.module import Function, Module, Variable
from workbench.ir.syntax import NAME, unquoted

_FOR_THE_GPU = re.compile(rf'\bc"[^"]*"|(@{NAME})|(,? addrspace\(\d+\)| syncscope\("[^"]*"\))|(\baddrspacecast\b)')
_ROUNDS = re.compile(r"\bf(?:add|sub|mul|div|ma|muladd|ptrunc)\b|call (?:\w+ )*(?:half|float|double) @")
_OURS = ("@llvm.", "@hipwb")


def module_variables(module: Module) -> list[Variable]:
    """Those that a kernel or the host may change."""
    return [
        each
        for each in module.variables.values()
        if each.initializer
        and each.address_space != SHARED_SPACE
        and not each.name.startswith(("@llvm.", "@__hip_cuid_"))
        and (not each.is_constant or (each.is_set_by_host and each.initializer != "undef"))
    ]


@lru_cache(maxsize=4)
def _reached_by_pointers(module: Module) -> list[str]:
    """One kernel may call what another has put in a pointer, so these come first in each, and get the same sites."""
    code = [each.body for each in module.functions.values()]
    data = [each.initializer for each in module.variables.values() if not each.name.startswith("@llvm.")]
    taken = {name for text in (*code, *data) for name in re.findall(rf"(@{NAME})(?![-\w$.(])", text)}
    names = {module.aliases.get(name, name) for name in taken} & module.functions.keys()
    return module.reached_from(sorted(name for name in names if not module.functions[name].is_kernel))


def _for_the_host(lines: Iterable[str], module: Module) -> str:
    """With one address space, and names that cannot be mistaken for the host program's."""

    def replacement(found: re.Match[str]) -> str:
        if name := found[1]:
            return name if name.startswith(_OURS) else f'@"device.{unquoted(module.aliases.get(name) or name)}"'
        return "" if found[2] else "bitcast" if found[3] else found[0]

    types = (f"{name} = type {body}" for name, body in module.types.named.items())
    return _FOR_THE_GPU.sub(replacement, "\n".join([*types, *lines, ""]))


class _Assembly:
    def __init__(self, module: Module, options: Options, reached: Sequence[str]) -> None:
        self.library = Library(module, options, [Site(())], resumable.DECLARATIONS | rows.DECLARATIONS)
        self.layout = SharedLayout(module, reached)
        self.lines: list[str] = []
        self._module = module
        self._reached = reached
        for name in reached:
            if name in module.functions and not module.functions[name].is_kernel:
                self._add_function(module.functions[name])

    def _add_function(self, function: Function) -> None:
        blocks = with_shared_addresses(lower(self.library, function).blocks, self.layout)
        parameters = ", ".join([CALLER_PARAMETERS, *map(passed, function.parameters)])
        self.lines.append(f"define internal {function.type} {function.name}({parameters}) nounwind {{")
        self.lines += [*resumable.lines_of(blocks), "}"]

    def text(self, *, defines_variables: bool) -> str:
        module, like = self._module, self.library.options.like
        changing = module_variables(module)
        lines = [
            f"@hipwb_lanes = hidden constant i32 {like.lanes}",
            f"@hipwb_unwritten = hidden constant i32 {like.unwritten}",
            f"{SHARED_BYTES} = internal constant i32 {self.layout.static_bytes}",
            *self.library.globals.values(),
        ]
        for name in self._reached:
            variable = module.variables.get(name)
            if variable in changing and variable:
                # On a page of its own, where the page table tells its end.
                defined = f"global {variable.type} {variable.initializer}, align {PAGE_BYTES}"
                lines.append(f"{name} = {defined if defines_variables else f'external global {variable.type}'}")
            elif variable and variable.address_space != SHARED_SPACE:
                value = f"{variable.type} {variable.initializer or 'zeroinitializer'}"
                lines.append(f"{name} = internal constant {value}, align {variable.alignment}")
            elif not variable and not name.startswith("@llvm.") and not self._is_defined(name):
                lines.append(f"{name} = internal constant i8 0")  # only its address can be used
        return _for_the_host([*lines, *self.lines], module)

    def _is_defined(self, name: str) -> bool:
        function = self._module.functions.get(name)
        return not function.is_kernel if function else name in self._module.aliases


def _with_pointer_targets(module: Module, reached: list[str]) -> list[str]:
    targets = _reached_by_pointers(module)
    bodies = (module.functions[name].body for name in reached if name in module.functions)
    is_needed = not set(targets).isdisjoint(reached) or any(re.search(rf" %{NAME}\(", body) for body in bodies)
    return list(dict.fromkeys([*targets, *reached])) if is_needed else reached


def variables_library(module: Module, options: Options) -> str:
    variables = module_variables(module)
    reached = _with_pointer_targets(module, module.reached_from(each.name for each in variables))
    assembly, entries = _Assembly(module, options, reached), []
    for index, each in enumerate(variables):
        assembly.lines.append(string_constant(f"@hipwb.name.{index}", unquoted(each.name)))
        entries.append(f"{{ ptr @hipwb.name.{index}, ptr {each.name}, i64 {module.types.size_of(each.type)} }}")
    listed = ", ".join(f"{{ ptr, ptr, i64 }} {entry}" for entry in (*entries, "zeroinitializer"))
    assembly.lines.append(f"@hipwb_variables = constant [{len(entries) + 1} x {{ ptr, ptr, i64 }}] [{listed}]")
    return assembly.text(defines_variables=True)


def kernel_library(module: Module, kernel: Function, waits: Sequence[Wait], options: Options) -> tuple[str, KernelMap]:
    reached = module.reached_from([kernel.name])
    assembly = _Assembly(module, options, _with_pointer_targets(module, reached))
    library = assembly.library
    lowered = lower(library, kernel, waits)
    blocks = with_shared_addresses(lowered.blocks, assembly.layout)
    is_plain = not (options.is_observed or options.is_traced or options.varies_rounding)
    made = resumable.make_resumable(module, kernel, blocks, lowered.invariant_loads, may_run_rows=is_plain)
    bound = module.attribute(kernel, "amdgpu-flat-work-group-size")
    code = KernelCode(
        waits=lowered.waits,
        parameters=made.parameters,
        frame_bytes=made.frame_bytes,
        private_bytes=made.private_bytes,
        shared_bytes=assembly.layout.static_bytes,
        site_count=len(library.sites),
        max_threads=int(bound.partition(",")[2]) if bound else MAX_BLOCK_THREADS,
        depends_on_order=library.depends_on_order,
        may_order_blocks=library.may_order_blocks,
        is_repeatable=not (library.depends_on_order or library.reads_cycle_counter or library.uses_images),
        is_observed=options.is_observed,
        basic_block_count=len(library.basic_blocks),
    )
    assembly.lines += [*made.lines, *code.as_ir(resumable.RESUME, made.run_row)]
    name, location = module.lines.function_at(kernel.subprogram) or (unquoted(kernel.name), None)
    lines = module.lines.all_in(module.functions[each].body for each in reached if each in module.functions)
    text, all_lines = assembly.text(defines_variables=False), sorted({*lines, *filter(None, [location])})
    return text, KernelMap(
        name,
        location,
        library.depends_on_order,
        library.sites,
        all_lines,
        library.basic_blocks,
        bool(_ROUNDS.search(text)),
        library.reads_cycle_counter,
        unquoted(kernel.name),
    )
