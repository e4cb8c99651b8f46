"""Compiles a torch extension for AMD GPUs with a PyTorch that was not built for them. Nothing is linked or imported.

    python3 compile_only.py TARGET...

It runs in the project's own Python, from the folder of setup.py, and so imports nothing of the workbench's. Torch's
hipify converts a copy of the project, and once a copy of torch's own CUDA headers, as PyTorch's build for ROCm does.
"""

import contextlib
import io
import os
import runpy
import shlex
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HOME = Path(__file__).absolute().parent
HIPCC = os.environ.get("HIPCC", "hipcc")
# Where its hipify expects them, and what only a configured build has.
_CUDA_HEADERS = {"c10/cuda": "", "ATen/cuda": "aten/src", "ATen/native/cuda": "aten/src", "THC": "aten/src"}
_CONFIGURED = {
    "c10/hip/impl/hip_cmake_macros.h": "#pragma once\n",
    "ATen/hip/HIPConfig.h": "#pragma once\n#define AT_ROCM_ENABLED() 1\n#define AT_CUDNN_ENABLED() 0\n",
}


def converted_headers() -> list[Path]:
    import torch
    from torch.utils.hipify import hipify_python as hipify

    folder, own = HOME / f"torch-{torch.__version__}", Path(torch.__file__).parent / "include"
    if not (folder / "done").exists():
        for headers, parent in _CUDA_HEADERS.items():
            if (own / headers).is_dir():
                shutil.copytree(own / headers, folder / parent / headers, dirs_exist_ok=True)
        with contextlib.redirect_stdout(io.StringIO()):
            hipify.hipify(str(folder), output_directory=str(folder), includes=[f"{folder}/*"], hip_clang_launch=True)
        for headers, parent in _CUDA_HEADERS.items():
            # Newer releases keep CUDA's paths in their #include lines, and older ones do not.
            for file in (folder / parent / headers).rglob("*.*"):
                copy = folder / hipify.get_hip_file_path(str(file.relative_to(folder)))
                if copy != file and copy.exists():
                    file.write_text(f'#include "{copy}"\n')
        for name, text in _CONFIGURED.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        (folder / "done").touch()
    return [folder, folder / "aten/src"]


def hip_version() -> str:
    macros = subprocess.run(
        [
            HIPCC,
            "--offload-arch=gfx900",
            "--cuda-host-only",
            "-E",
            "-dM",
            "-include",
            "hip/hip_version.h",
            "-x",
            "hip",
            "/dev/null",
        ],
        capture_output=True,
        text=True,
    ).stdout
    values = dict(line.split()[1:3] for line in macros.splitlines() if line.startswith("#define HIP_VERSION_M"))
    return f"{values.get('HIP_VERSION_MAJOR', 6)}.{values.get('HIP_VERSION_MINOR', 0)}.0"


def declared_extensions(version: str) -> list[Any]:
    """Runs setup.py in a copy, as under PyTorch for ROCm, up to its call of setup."""
    import setuptools
    import torch
    from torch.utils import cpp_extension as extensions

    copy = HOME / "sources"
    found: list[Any] = []
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(".", copy, symlinks=True, ignore=shutil.ignore_patterns(HOME.name, ".git"))
    os.chdir(copy)
    torch.version.hip, torch.version.cuda = version, None
    extensions.IS_HIP_EXTENSION, extensions.ROCM_VERSION = True, tuple(map(int, version.split(".")[:2]))
    extensions.ROCM_HOME = extensions.HIP_HOME = str(HOME / "no-rocm")  # hipcc knows its own folders
    setuptools.setup = lambda **given: found.extend(given.get("ext_modules") or [])
    os.environ["FORCE_CUDA"] = "1"  # the usual word for building kernels on a machine with no GPU
    sys.argv, sys.path[0] = ["setup.py", "build_ext"], str(copy)
    with contextlib.redirect_stdout(io.StringIO()):
        runpy.run_path(str(copy / "setup.py"), run_name="__main__")
        # Only as a second try: a script that sees a GPU may go on to ask what it is.
        if not any(map(gpu_sources, found)):
            torch.cuda.is_available = lambda: True
            runpy.run_path(str(copy / "setup.py"), run_name="__main__")
    return found


def gpu_sources(extension: Any) -> list[str]:
    return sorted(each for each in extension.sources if each.endswith((".hip", ".cu")))


def commands_for(extension: Any, targets: list[str], version: str, headers: list[Path]) -> list[list[str]]:
    """For its GPU sources."""
    from torch.utils import cpp_extension as extensions

    given = extension.extra_compile_args
    own = list(given.get("nvcc", []) if isinstance(given, dict) else given)
    major, minor, _ = map(int, version.split("."))
    standard = "-std=c++20" if "c++20" in Path(extensions.__file__).read_text() else "-std=c++17"
    flags = [
        *(f"-I{each}" for each in (*headers, *extension.include_dirs, sysconfig.get_path("include"))),
        *extensions.COMMON_HIP_FLAGS,
        *extensions.COMMON_HIPCC_FLAGS,
        *(f"-D{name}" if value is None else f"-D{name}={value}" for name, value in extension.define_macros),
        f"-DTORCH_EXTENSION_NAME={extension.name.rpartition('.')[2]}",
        f"-DTORCH_HIP_VERSION={100 * major + minor}",
        f"-DROCM_VERSION={10000 * major + 100 * minor}",
        "-DTORCH_API_INCLUDE_EXTENSION_H",
        *[standard] * (not any(each.startswith("-std=") for each in own)),
        *(each for each in own if not each.startswith("--offload-arch")),
        *(f"--offload-arch={each}" for each in targets),
    ]
    sources = gpu_sources(extension)
    return [[HIPCC, *flags, "-c", each, "-o", str(HOME / f"{each.replace('/', '-')}.o")] for each in sources]


def compiled(command: list[str]) -> bool:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    sys.stdout.buffer.write(os.fsencode(shlex.join(command)) + b"\n" + done.stdout)
    sys.stdout.flush()
    return not done.returncode


def main(targets: list[str]) -> int:
    print("This PyTorch is not for ROCm: the GPU sources are compiled, and nothing is linked or imported.", flush=True)
    version, headers = hip_version(), converted_headers()
    commands = [
        each
        for extension in declared_extensions(version)
        for each in commands_for(extension, targets, version, headers)
    ]
    with ThreadPoolExecutor(int(os.environ.get("MAX_JOBS") or len(os.sched_getaffinity(0)))) as pool:
        return int(not all(list(pool.map(compiled, commands))))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
