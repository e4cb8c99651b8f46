"""What a run on the CPU needs beside hipcc, on the toolchain's side."""

from workbench.emulator.llvm import Llvm

_TOOLS = ("opt", "llvm-link", "llvm-objcopy", "llvm-nm", "llvm-symbolizer", "ld.lld")


def why_no_runs(llvm: Llvm) -> str | None:
    checks = "".join(f"; [ -x {llvm.tool(name)} ] || echo {name}" for name in _TOOLS)
    machine, *missing = llvm.run(f"uname -m{checks}").split()
    if machine != "x86_64":
        return f"kernels can be run only on an x86-64 host, and this is {machine}"
    if missing:
        packages = f"llvm-{llvm.version} and lld-{llvm.version}, or ROCm's rocm-llvm"
        return f"running kernels needs {', '.join(missing)} beside {llvm.toolchain.clang}: install {packages}"
    return None


def has_cpu_blas(llvm: Llvm) -> bool:
    """One of those that runtime/blas/fortran.cpp opens."""
    return bool(llvm.run("PATH=$PATH:/sbin ldconfig -p | grep -e libopenblas.so.0 -e libblas.so.3; true").strip())
