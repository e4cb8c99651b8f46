"""From a build's products to each kernel's figures."""

import struct
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from workbench.cxx.symbols import kernel_name
from workbench.kernels import assembly
from workbench.kernels.occupancy import Resources, occupancies
from workbench.toolchain.bundles import is_binary
from workbench.toolchain.code_objects import CodeObject, code_objects_in, mapped
from workbench.toolchain.kernel_cost import KernelCost, Limit
from workbench.toolchain.llvm import Llvm

_COMPARED = (b".text", b".rodata", b".data", b".note")  # copies of a code object have these in common
_UNPACKING = """\
for target in $({bundler} --list --type=o --input=bundle | grep amdgcn); do
  {bundler} --unbundle --type=o --input=bundle --targets="$target" --output=code && cat code || exit
done > unpacked"""


def _compressed_bundles(path: Path) -> Iterator[bytes]:
    """As --offload-compress writes them. From the format's version 2 on, the header has the size."""
    with mapped(path) as content:
        at = 0
        while (at := content.find(b"CCOB", at) + 4) > 3 and at + 12 < len(content):
            version, method = struct.unpack_from("<HH", content, at)
            if version in (2, 3) and method < 2:
                (size,) = struct.unpack_from("<I" if version == 2 else "<Q", content, at + 4)
                yield content[at - 4 : at - 4 + size]


def _resources(kernel: KernelCost) -> Resources:
    return Resources(kernel.vgprs, kernel.agprs, kernel.sgprs, kernel.lds_bytes, kernel.max_threads)


def _from_metadata(facts: Mapping[str, Any], target: str, holder: str) -> KernelCost:
    return KernelCost(
        symbol=facts[".name"],
        name=kernel_name(facts[".name"]),
        target=target,
        holder=holder,
        vgprs=facts[".vgpr_count"],
        agprs=facts.get(".agpr_count", 0),
        sgprs=facts[".sgpr_count"],
        spilled_vgprs=facts.get(".vgpr_spill_count", 0),
        spilled_sgprs=facts.get(".sgpr_spill_count", 0),
        scratch_bytes=facts[".private_segment_fixed_size"],
        lds_bytes=facts[".group_segment_fixed_size"],
        max_threads=facts[".max_flat_workgroup_size"],
        lanes=facts[".wavefront_size"],
        waves_per_simd=0,
        limited_by=Limit.NONE,
    )


def kernels_of(code: CodeObject, holder: str) -> list[KernelCost]:
    """As far as the metadata tells."""
    metadata = code.metadata
    target = metadata.get("amdhsa.target", "").partition("--")[2].partition(":")[0]
    return [_from_metadata(each, target, holder) for each in metadata.get("amdhsa.kernels", [])]


def _with_listing(kernel: KernelCost, listing: str) -> KernelCost:
    """The metadata's count of VGPRs takes in the AGPRs. From gfx90a on those follow at the next multiple of four."""
    vgprs, named = kernel.vgprs, assembly.highest_vgpr(listing) + 1 if kernel.agprs else 0
    if kernel.agprs and kernel.target == "gfx908":
        vgprs = named if vgprs == kernel.agprs else vgprs
    elif kernel.agprs:
        vgprs = named if 0 <= vgprs - kernel.agprs - named < 4 else vgprs - kernel.agprs
    counts, loops = assembly.mnemonics(listing), assembly.swap_loops(listing)
    return replace(kernel, vgprs=vgprs, instructions=counts, swap_loops=loops)


@dataclass(frozen=True)
class Reader:
    llvm: Llvm
    scratch: Path

    def code_objects(self, path: Path) -> Iterator[CodeObject]:
        yield from code_objects_in(path)
        for bundle in _compressed_bundles(path) if is_binary(path) else ():
            (self.scratch / "bundle").write_bytes(bundle)
            self.llvm.run(_UNPACKING.format(bundler=self.llvm.tool("clang-offload-bundler")), self.scratch)
            yield from code_objects_in(self.scratch / "unpacked")

    def listings(self, objects: Iterable[CodeObject]) -> Iterator[dict[str, str]]:
        names = []
        for number, each in enumerate(objects):
            names.append(f"{number}.co")
            (self.scratch / names[-1]).write_bytes(each.content)
        return assembly.disassemble(names, self.llvm, self.scratch)

    def read(
        self, products: Mapping[str, Path], targets: Iterable[str], locate: Callable[[KernelCost], KernelCost]
    ) -> list[KernelCost]:
        """Each kernel once, though objects and programs all hold it. A prebuilt library may have other targets."""
        chosen = {each.partition(":")[0] for each in targets}
        distinct: dict[tuple[bytes | None, ...], tuple[CodeObject, list[KernelCost]]] = {}
        for holder in sorted(products, key=lambda name: not name.endswith(".o")):  # an object tells its source best
            for code in self.code_objects(products[holder]):
                if (key := tuple(map(code.sections.get, _COMPARED))) not in distinct:
                    distinct[key] = code, [locate(each) for each in kernels_of(code, holder) if each.target in chosen]
        # Disassembling takes most of the time, and no finding is about a library's kernel.
        wanted = {key: code for key, (code, held) in distinct.items() if any(k.location or k.agprs for k in held)}
        kernels = [each for key, (_, held) in distinct.items() if key not in wanted for each in held]
        for key, listings in zip(wanted, self.listings(wanted.values()), strict=True):
            kernels += (_with_listing(each, listings.get(each.symbol, "")) for each in distinct[key][1])
        unique = {(each.key, _resources(each), each.scratch_bytes): each for each in reversed(kernels)}
        return list(self._with_occupancy(reversed(unique.values())))

    def _with_occupancy(self, kernels: Iterable[KernelCost]) -> Iterator[KernelCost]:
        by_target = defaultdict(list)
        for each in kernels:
            by_target[each.target, each.lanes].append(each)
        for (target, lanes), group in by_target.items():
            answers = occupancies(map(_resources, group), target, lanes, self.llvm, self.scratch)
            for each in group:
                waves, limit = answers[_resources(each)]
                yield replace(each, waves_per_simd=waves, limited_by=limit)
