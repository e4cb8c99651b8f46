"""Writes docs/gaps.md from the tables that the product itself reads."""

import re
from pathlib import Path

from workbench.catalog.by_hand import BY_HAND
from workbench.catalog.gaps import GAPS
from workbench.catalog.names import catalog_names
from workbench.toolkit.contents import provider_of
from workbench.toolkit.options import DROPPED, REFUSED

PAGE = Path(__file__).parents[1] / "docs/gaps.md"
_ESCAPED_BAR = r"\|"
# Of nvcc 13's headers. The product says so wherever a compiler misses one, and a test keeps these lists whole.
_PROPERTIES = """sparseCudaArraySupported deferredMappingCudaArraySupported deviceNumaConfig deviceNumaId
    mpsEnabled hostNumaId gpuPciDeviceID gpuPciSubsystemID hostNumaMultinodeIpcSupported"""
_INTERNALS = """CUDART_DEVICE CUDARTAPI_CDECL CUDART_DBL2INT_CVT CUDART_REMQUO_BITS_F CUDART_REMQUO_MASK_F
    CUDART_TRIG_PLOSS CUDART_TRIG_PLOSS_F CUDART_SQRT_HALF_HI_F CUDART_SQRT_HALF_LO_F __annotate__ __location__
    __thread__ __import__ __export__ __tile__ __tile_global__ __tile_builtin__ __block_size__
    __cudart_builtin__ __device_builtin_surface_type__ __device_builtin_texture_type__ get_type thread_group_base
    cuda_stdint.h cudart_platform.h fatbinary_section.h cuda_pipeline_helpers.h"""
PROPERTIES_NOT_IN_HIP, INTERNALS = _PROPERTIES.split(), _INTERNALS.split()
_TEMPLATE = """\
# What a port lacks

`make generated` writes this page. [Conformance](conformance.md) says how the lists are checked against nvcc.

## Results and layouts that differ

| what | CUDA | the port, and the baseline |
|---|---|---|
| a cast of a half or a bfloat16 to too narrow an integer | saturates | is undefined; `__half2short_rz` saturates |
| `__nv_bfloat16(double)`, from ROCm 6.2 | rounds once | rounds to float first; `__double2bfloat16` rounds once |
| `atomicAdd` of subnormal floats | flushes them to zero | may keep them |
| `double4`, `longlong4` and their kin | are aligned to 16 bytes | to 32, in every language |
| a surface access with `cudaBoundaryModeClamp` | clamps | does not compile, or traps |

## Device functions

| what | names, as a pattern | what to do |
|---|---|---|
{gaps}
## Headers

| what | headers, as a pattern | what to do |
|---|---|---|
{headers}
These serve NVIDIA's own headers, and are left out: {internals}.

## Libraries

| what | what to do |
|---|---|
| cuSOLVER's sparse and 64-bit calls | port with a ROCm that has them; none has the low-level sparse ones |
| `trmm` into a third matrix; cuRAND's orderings and direction vectors | port with ROCm 6 or later |
| `cub::DeviceFor`, `DeviceReduce::TransformReduce` | port with a later hipCUB |
| a `cufftHandle` as a number, such as -1; the members of a `curandState` | use a null handle; use cuRAND's functions |
| a pointer to one of CUB's functions; bfloat16 keys in its radix sorts | call it in a lambda; sort the keys as floats |

## Device properties

No HIP has {properties} in `cudaDeviceProp`.

Before ROCm 6 it also lacks most that CUDA added after version 4. A dual port gets
[the common ones](rules.md#missing-property) as constants. For the others, ask `cudaDeviceGetAttribute`, or give the
AMD build a constant. From ROCm 6 on, `unifiedAddressing` is 0 on a card that is attached by PCIe, though
`cudaDevAttrUnifiedAddressing` is 1.

## nvcc's options

These are refused, since only NVIDIA's toolchain makes or does that: {refused}.

| dropped, since | options |
|---|---|
{dropped}
All others are translated. The CMake module does not read `--options-file`.

## The runtime and the driver

No release of HIP has a counterpart of these. `hipwb explain NAME` says what to do, also for errors and constants.

### The runtime

{runtime}

### The driver

{driver}
"""


def _quoted(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _options(options: str) -> str:
    return _quoted([f"-{name.rstrip('=')}" for name in options.split()])


def _calls_without_counterpart(library: str) -> str:
    names = (each for each in catalog_names().values() if each.library.key == library and each.hip is None)
    calls = (each.cuda for each in names if re.fullmatch(r"cu(?:da)?[A-Z][A-Za-z\d]+", each.cuda))
    return _quoted(
        [name for name in calls if not provider_of(name) and not name.startswith(("cudaError", "cudaDevAttr"))]
    )


def page() -> str:
    gaps = (f"| {each.what} | `{each.names.replace('|', _ESCAPED_BAR)}` | {each.advice} |\n" for each in GAPS)
    return _TEMPLATE.format(
        gaps="".join(gaps),
        headers="".join(
            f"| {each.what} | `{each.headers.replace('|', _ESCAPED_BAR)}` | {each.advice} |\n" for each in BY_HAND
        ),
        internals=_quoted(INTERNALS),
        properties=_quoted(PROPERTIES_NOT_IN_HIP),
        refused=_options(REFUSED),
        dropped="".join(f"| {reason} | {_options(options)} |\n" for reason, options in DROPPED.items()),
        runtime=_calls_without_counterpart("runtime"),
        driver=_calls_without_counterpart("driver"),
    )


if __name__ == "__main__":
    PAGE.write_text(page())
