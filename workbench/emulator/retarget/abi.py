"""The Python side of runtime/abi.h."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

MAX_BLOCK_THREADS = 1024
PAGE_BYTES = 4096
FINISHED = 0x7FFF

SHARED_SPACE, PRIVATE_SPACE = 3, 5

# Values that every retargeted function has.
BLOCK, THREAD = "%hipwb.block", "%hipwb.thread"
CALLER_PARAMETERS = f"ptr {BLOCK}, i64 {THREAD}"


class WaitKind(IntEnum):
    START = 0
    LOCKSTEP = auto()
    WAVE_BARRIER = auto()
    POLL = auto()
    BARRIER = auto()
    GRID_BARRIER = auto()
    BALLOT = auto()
    BACKWARD_PERMUTE = auto()
    FORWARD_PERMUTE = auto()
    SWIZZLE = auto()
    DPP = auto()
    READ_LANE = auto()
    READ_FIRST_LANE = auto()
    PERMUTE_IN_ROW = auto()
    PERMUTE_ACROSS_ROWS = auto()
    SWAP_HALVES = auto()
    MFMA = auto()
    WMMA = auto()
    CUDA_SHUFFLE = auto()
    CUDA_BALLOT = auto()
    CUDA_SYNC = auto()


class Use(IntEnum):
    READ = 0
    WRITE = auto()
    ATOMIC = auto()
    SYNCHRONISING = auto()


@dataclass(frozen=True)
class WaitEntry:
    kind: WaitKind
    site: int
    controls: Sequence[int] = ()


@dataclass(frozen=True)
class KernelCode:
    waits: Sequence[WaitEntry]
    parameters: Sequence[tuple[int, int]]  # offset and size
    frame_bytes: int
    private_bytes: int
    shared_bytes: int
    site_count: int
    max_threads: int
    depends_on_order: bool
    may_order_blocks: bool
    is_repeatable: bool
    is_observed: bool
    basic_block_count: int

    def as_ir(self, resume: str, run_row: str) -> list[str]:
        waits = [n for each in self.waits for n in (each.kind, each.site, *(*each.controls, 0, 0, 0, 0)[:4])]
        argument_bytes = max((offset + size for offset, size in self.parameters), default=0)
        counts = (len(self.waits), len(self.parameters), argument_bytes, self.site_count)
        numbers = [self.private_bytes, self.shared_bytes, *counts, self.max_threads, self.depends_on_order]
        numbers += [self.may_order_blocks, self.is_repeatable, self.is_observed, self.basic_block_count]
        fields = [
            f"ptr {resume}",
            f"ptr {run_row}",
            "ptr @hipwb.waits",
            "ptr @hipwb.parameters",
            f"i64 {self.frame_bytes}",
        ]
        fields += (f"i32 {number:d}" for number in numbers)
        types = ", ".join(field.partition(" ")[0] for field in fields)
        return [
            _words("@hipwb.waits", waits),
            _words("@hipwb.parameters", [number for pair in self.parameters for number in pair]),
            f"@hipwb_kernel = constant {{ {types} }} {{ {', '.join(fields)} }}",
        ]


def _words(name: str, words: Sequence[int]) -> str:
    return f"{name} = internal constant [{len(words)} x i32] [{', '.join(f'i32 {word:d}' for word in words)}]"


def string_constant(name: str, text: str) -> str:
    data = text.encode(errors="surrogateescape") + b"\0"
    escaped = "".join(f"\\{byte:02X}" for byte in data)
    return f'{name} = private constant [{len(data)} x i8] c"{escaped}"'
