"""Puts a toolchain together in ROCm's layout, from conda-forge's compiler and the HIP headers in triton's wheels."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parent
# Later wheels are laid over earlier ones: the wheel with 7.1 has no halves, bfloat16, fp8, complex, groups or hiprtc.
TRITON_WHEELS = {"6.2": ["3.4.0"], "7.1": ["3.4.0", "3.6.0"]}
HEADERS_IN_WHEEL = "triton/backends/amd/include/hip/"
CONDA_PACKAGES = [
    *(f"{name}=20" for name in ("clangxx", "clang-tools", "compiler-rt", "libclang", "lld", "llvm-tools")),
    "hip-runtime-amd=6.3.3",
    "rocm-device-libs=6.4.3",
]
CMAKE_PACKAGES = ("amd_comgr", "hip", "hip-lang", "hiprtc", "hsa-runtime64")
CHECKED_TARGETS = "gfx942,gfx950,gfx1201"
FINISHED = ".complete"


def prefix_of(release: str) -> Path:
    return Path(os.environ.get("HIP_TOOLCHAINS", "/var/tmp")).absolute() / f"hipwb-hip-{release}"


def is_assembled(release: str) -> bool:
    return (prefix_of(release) / FINISHED).exists()


def assemble(release: str, downloads: Path) -> None:
    """In its final place, as conda's packages cannot be moved. Every step may be repeated after an interruption."""
    prefix = prefix_of(release)
    for folder in ("bin", "include", "lib/cmake", "share/hip"):
        (prefix / folder).mkdir(parents=True, exist_ok=True)
    _install_compiler(prefix / "llvm")
    _expose_runtime(prefix)
    for version in TRITON_WHEELS[release]:
        _unpack_headers(_triton_wheel(version, downloads), prefix / "include/hip")
    _write_version(prefix)
    _configure_clang(prefix)
    _install_hipcc(prefix / "bin/hipcc")
    _check(prefix / "bin/hipcc")
    (prefix / FINISHED).touch()


def _install_compiler(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    options = ["--yes", "--quiet", "--prefix", str(folder), "--override-channels", "--channel", "conda-forge"]
    subprocess.run(["micromamba", "create", *options, *CONDA_PACKAGES], check=True)


def _expose_runtime(prefix: Path) -> None:
    """Conda keeps everything in one lib folder; clang and CMake look where ROCm has it."""
    libraries = prefix / "llvm/lib"
    links = {prefix / "lib" / library.name: library for library in libraries.glob("lib*.so*")}
    for link, target in {**links, prefix / "amdgcn": libraries / "amdgcn"}.items():
        link.unlink(missing_ok=True)
        link.symlink_to(target)
    for package in CMAKE_PACKAGES:
        shutil.copytree(libraries / "cmake" / package, prefix / "lib/cmake" / package, dirs_exist_ok=True)


def _triton_wheel(version: str, downloads: Path) -> Path:
    folder = downloads / version
    if not folder.exists():
        # Only headers are taken, so the wheel need not suit this Python, for which there may be none.
        options = ["--quiet", "--no-deps", "--only-binary=:all:", "--python-version=3.12", f"--dest={folder}"]
        subprocess.run([sys.executable, "-m", "pip", "download", *options, f"triton=={version}"], check=True)
    return next(folder.glob("*.whl"))


def _unpack_headers(wheel: Path, folder: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            if member.filename.startswith(HEADERS_IN_WHEEL) and member.filename != HEADERS_IN_WHEEL:
                member.filename = member.filename.removeprefix(HEADERS_IN_WHEEL)
                archive.extract(member, folder)


def _write_version(prefix: Path) -> None:
    """By this file clang knows the folder for an installation of HIP."""
    header = (prefix / "include/hip/hip_version.h").read_text()
    parts = re.findall(r"#define (HIP_VERSION_(?:MAJOR|MINOR|PATCH)) (\d+)", header)
    (prefix / "share/hip/version").write_text("".join(f"{name}={number}\n" for name, number in parts))


def _configure_clang(prefix: Path) -> None:
    """In clang's own file and not in hipcc, since CMake calls clang directly."""
    programs = prefix / "llvm/bin"
    triple = _output(programs / "clang", "-dumpmachine")
    # Conda's settings and linker belong to its old sysroot, and programs are to use the system's libraries.
    for file in (*programs.glob("*.cfg"), programs / f"{triple}-ld"):
        file.unlink(missing_ok=True)
    flags = [
        f"--gcc-install-dir={Path(_output('g++', '-print-libgcc-file-name')).parent}",
        "--start-no-unused-arguments",
        f"--rocm-path={prefix}",
        f"-isystem {prefix}/include",  # --rocm-path alone is searched after a distribution's older HIP
        f"-L{prefix}/lib",
        f"-Wl,-rpath,{prefix}/lib",
        "--end-no-unused-arguments",
    ]
    (programs / f"{triple}.cfg").write_text("\n".join([*flags, ""]))


def _install_hipcc(program: Path) -> None:
    """With a Python that outlives the virtual environment."""
    program.write_text(f"#!{Path(sys.executable).resolve()} -IS\n{(HERE / 'hipcc.py').read_text()}")
    program.chmod(0o755)


def _check(hipcc: Path) -> None:
    with TemporaryDirectory() as folder:
        subprocess.run([hipcc, f"--offload-arch={CHECKED_TARGETS}", HERE / "check.hip"], cwd=folder, check=True)


def _output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()
