"""Makes of a kernel a loop over threads, which takes each of them from one wait to its next.

    resume(block, wait, first, end):
        for thread in first..end:
            jump to just behind that wait; run; at a wait or the end, note which, and go on with the next thread

Where that does not make the code much larger, each wait gets a copy of its own, with only what can follow it.
"""

import re
from dataclasses import dataclass

from workbench.emulator.retarget.abi import BLOCK, CALLER_PARAMETERS, FINISHED, MAX_BLOCK_THREADS, THREAD
from workbench.emulator.retarget.frame import FRAME, Frame
from workbench.emulator.retarget.hoisting import Hoisting
from workbench.emulator.retarget.lowering import WAIT
from workbench.emulator.retarget.origins import allocated_size, referenced_type
from workbench.emulator.retarget.rows import RUN_ROW, row_function
from workbench.ir.flow import ControlFlow, reachable
from workbench.ir.instruction import Instruction, phi
from workbench.ir.module import Blocks, Function, Module
from workbench.ir.types import Types, aligned

RESUME = "@hipwb.resume"
DECLARATIONS = {
    "@hipwb_stop_at": "declare void @hipwb_stop_at(ptr, i64, i32, i32)",
    "@hipwb_stop_all_at": "declare void @hipwb_stop_all_at(ptr, i64, i64, i32)",
    **{f"@hipwb_{name}": f"declare ptr @hipwb_{name}(ptr, i64)" for name in ("frame", "shared", "kernarg_segment_ptr")},
}

_MAX_GROWTH = 3
_MAX_COPIES = 256  # the host's compiler goes through the whole kernel for each
_PRIVATE_ALIGNMENT = 64
_BEHIND_WAIT = "hipwb.behind."
_PARAMETERS = f"ptr {BLOCK}, ptr noalias {FRAME}, ptr %hipwb.private, i32 %hipwb.wait, i64 %hipwb.first, i64 %hipwb.end"
_FILLS = "i32 %hipwb.fills"
_ARGUMENTS = _PARAMETERS.replace(" noalias", "")


@dataclass(frozen=True)
class Resumable:
    lines: list[str]
    parameters: list[tuple[int, int]]  # offset and size
    frame_bytes: int
    private_bytes: int
    run_row: str  # a function, or null


def lines_of(blocks: Blocks) -> list[str]:
    return [line for label, block in blocks.items() for line in (f"{label}:", *(f"  {each}" for each in block))]


def _split_at_waits(blocks: Blocks, types: Types) -> Blocks:
    """Each wait ends a block, with a branch to the one behind it."""
    split: Blocks = {}
    last_part = {}
    for label, block in blocks.items():
        part, split[label] = label, []
        for instruction in block:
            if instruction.opcode == WAIT:
                behind = _BEHIND_WAIT + instruction.items[0]
                split[part].append(Instruction(None, f"{WAIT} {instruction.items[0]}, label %{behind}"))
                part, split[behind] = behind, []
            else:
                split[part].append(instruction)
        last_part[label] = part
    for block in split.values():
        for index, each in enumerate(block):
            if each.opcode == "phi":
                block[index] = phi(each.result, each.type(types), [(v, last_part[b]) for v, b in each.incoming])
    return split


def _take_private_arrays(blocks: Blocks, module: Module) -> tuple[dict[str, int], int]:
    """Removes them. Returns the offset of each in a thread's private memory, and the size of that."""
    offsets, end = {}, 0
    for block in blocks.values():
        for alloca in [each for each in block if each.opcode == "alloca"]:
            if alloca.result and (size := allocated_size(alloca, module)) is not None:
                alignment = re.search(r", align (\d+)", alloca.text)
                offsets[alloca.result] = aligned(end, int(alignment[1]) if alignment else 1)
                end = offsets[alloca.result] + size
                block.remove(alloca)
    return offsets, aligned(end, _PRIVATE_ALIGNMENT)


def _load_parameters(kernel: Function, types: Types) -> tuple[list[str], list[tuple[int, int]]]:
    lines, layout, end = [f"%hipwb.arguments = call ptr @hipwb_kernarg_segment_ptr(ptr {BLOCK}, i64 0)"], [], 0
    for index, parameter in enumerate(kernel.parameters):
        referenced = referenced_type(parameter)
        type = referenced or parameter.type
        asked = re.search(r"\balign (\d+)", parameter.attributes) if referenced else None
        offset = aligned(end, int(asked[1]) if asked else types.alignment_of(type))
        layout.append((offset, types.size_of(type)))
        end = offset + types.size_of(type)
        address = parameter.value if referenced else f"%hipwb.argument.{index}"
        lines.append(f"{address} = getelementptr i8, ptr %hipwb.arguments, i64 {offset}")
        lines += [] if referenced else [f"{parameter.value} = load {type}, ptr {address}, align 1"]
    return lines, layout


def _segment(blocks: Blocks, start: str) -> list[list[Instruction]]:
    """The blocks that a thread may run from there up to its next wait."""
    labels = reachable([start], lambda label: [] if blocks[label][-1].opcode == WAIT else blocks[label][-1].successors)
    return [blocks[label] for label in labels]


def _are_copies_small(blocks: Blocks, starts: list[str]) -> bool:
    if len(starts) > _MAX_COPIES:
        return False
    copied = sum(len(block) for start in starts for block in _segment(blocks, start))
    return copied <= _MAX_GROWTH * sum(map(len, blocks.values()))


def _stop_of(block: list[Instruction]) -> int | None:
    return int(block[-1].items[0]) if block[-1].opcode == WAIT else FINISHED if block[-1].opcode == "ret" else None


def _only_stop(segment: list[list[Instruction]]) -> int | None:
    stops = set(map(_stop_of, segment)) - {None}
    return stops.pop() if len(stops) == 1 else None


def _stop_threads(blocks: Blocks) -> None:
    for block in blocks.values():
        if (number := _stop_of(block)) is not None:
            block[-1:] = [
                Instruction(None, f"call void @hipwb_stop_at({CALLER_PARAMETERS}, i32 {number}, {_FILLS})"),
                Instruction(None, "br label %hipwb.next"),
            ]


def _entry_point(copies: dict[int, int | None], private_offset: int) -> list[str]:
    """`copies` has each wait that gets one, with the wait that must come next where there is just one."""
    lines = [
        f"define internal void {RESUME}(ptr {BLOCK}, i32 %hipwb.wait, i32 %first, i32 %end) nounwind {{",
        f"  {FRAME} = call ptr @hipwb_frame(ptr {BLOCK}, i64 0)",
        f"  %hipwb.private = getelementptr i8, ptr {FRAME}, i64 {private_offset}",
        "  %hipwb.first = zext i32 %first to i64",
        "  %hipwb.end = zext i32 %end to i64",
    ]
    if not copies:
        return [*lines, f"  call void @hipwb.threads({_ARGUMENTS}, i32 0)", "  ret void", "}"]
    cases = " ".join(f"i32 {number}, label %at.{number}" for number in copies if number)
    lines.append(f"  switch i32 %hipwb.wait, label %at.0 [ {cases} ]")
    for number in copies:
        lines += [f"at.{number}:", f"  call void @hipwb.from.{number}({_ARGUMENTS})", "  ret void"]
    lines.append("}")
    for number, stop in copies.items():
        lines.append(f"define internal void @hipwb.from.{number}({_PARAMETERS}) nounwind noinline {{")
        arguments = _ARGUMENTS.replace("%hipwb.wait", str(number))
        lines.append(f"  call void @hipwb.threads({arguments}, i32 {stop is not None:d})")
        if stop is not None:
            lines.append(f"  call void @hipwb_stop_all_at(ptr {BLOCK}, i64 %hipwb.first, i64 %hipwb.end, i32 {stop})")
        lines += ["  ret void", "}"]
    return lines


def make_resumable(
    module: Module, kernel: Function, lowered: Blocks, invariant_loads: set[str], *, may_run_rows: bool
) -> Resumable:
    blocks = _split_at_waits(lowered, module.types)
    behind = {int(label.removeprefix(_BEHIND_WAIT)): label for label in blocks if label.startswith(_BEHIND_WAIT)}
    starts = {0: next(iter(blocks)), **behind}
    arrays, private_bytes = _take_private_arrays(blocks, module)
    has_copies = _are_copies_small(blocks, list(starts.values()))
    copies = {number: _only_stop(_segment(blocks, starts[number])) for number in sorted(starts) if has_copies}

    hoisting = Hoisting(blocks, invariant_loads, arrays)
    live = ControlFlow(blocks).live_into(behind.values()) if behind else []
    if has_copies:  # else every thread would recompute them all, at every wait
        hoisting.recompute(live)
    frame = Frame(hoisting.rest(), {value for value in live if not hoisting.is_moved(value)}, module.types)
    blocks = frame.rewritten()
    _stop_threads(blocks)

    loads, parameters = _load_parameters(kernel, module.types)
    private_stride = private_bytes if behind else 0  # without waits, one thread has ended before the next starts
    cases = " ".join(f"i32 {number}, label %{label}" for number, label in behind.items())
    before_loop = [*loads, *(str(each).replace(THREAD, "0") for each in hoisting.moved(varying=False))]
    top_of_loop = [
        f"{THREAD} = phi i64 [ %hipwb.first, %hipwb.start ], [ %hipwb.following, %hipwb.next ]",
        f"%hipwb.own.offset = mul i64 {THREAD}, {private_stride}",
        "%hipwb.own = getelementptr i8, ptr %hipwb.private, i64 %hipwb.own.offset",
        *(f"{name} = getelementptr i8, ptr %hipwb.own, i64 {offset}" for name, offset in arrays.items()),
        *map(str, hoisting.moved(varying=True)),
    ]
    lines = [
        f"define internal void @hipwb.threads({_PARAMETERS}, {_FILLS}) nounwind alwaysinline {{",
        "hipwb.start:",
        *before_loop,
        f"%hipwb.is.small = icmp ule i64 %hipwb.end, {MAX_BLOCK_THREADS}",
        "br i1 %hipwb.is.small, label %hipwb.loop, label %hipwb.done",
        "hipwb.loop:",
        *top_of_loop,
        f"switch i32 %hipwb.wait, label %{starts[0]} [ {cases} ]",
        *lines_of(blocks),
        "hipwb.next:",
        f"%hipwb.following = add nuw nsw i64 {THREAD}, 1",
        "%hipwb.has.more = icmp ult i64 %hipwb.following, %hipwb.end",
        "br i1 %hipwb.has.more, label %hipwb.loop, label %hipwb.done",
        "hipwb.done:",
        "ret void",
        "}",
        *_entry_point(copies, frame.size),
    ]
    frame_bytes = frame.size + private_bytes * (MAX_BLOCK_THREADS if behind else 1)
    row = row_function(lowered, invariant_loads, loads) if may_run_rows and not behind else []
    return Resumable([*lines, *row], parameters, frame_bytes, private_bytes, RUN_ROW if row else "null")
