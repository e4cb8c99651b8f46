"""Common things that CUDA projects need and that have nothing to do with the GPU, with their Debian packages."""

import re
from typing import NamedTuple


class Dependency(NamedTuple):
    title: str
    package: str
    names: str  # a pattern for its headers, CMake packages, libraries, programs and Python modules


DEPENDENCIES = (
    Dependency("MPI", "libopenmpi-dev", r"mpi(\.h|cc|cxx|c\+\+|_\w+)?"),
    Dependency("OpenMP", "libomp-N-dev, where N is the version of hipcc's clang,", r"omp(\.h)?|openmp(_\w+)?"),
    Dependency("Boost", "libboost-all-dev", r"boost([/_].*)?"),
    Dependency("OpenCV", "libopencv-dev", r"opencv\d?([/_].*)?"),
    Dependency("Eigen", "libeigen3-dev", r"eigen3?(/.*)?"),
    Dependency("GLM", "libglm-dev", r"glm(/.*)?"),
    Dependency("GLEW", "libglew-dev", r"gl/glew\.h|glew"),
    Dependency("GLUT", "freeglut3-dev", r"gl/(free)?glut\.h|glut"),
    Dependency("GLFW", "libglfw3-dev", r"glfw3?(/.*)?"),
    Dependency("OpenGL", "libgl-dev", r"gl(/gl\w*\.h)?|opengl"),
    Dependency("SDL 2", "libsdl2-dev", r"sdl2(/.*)?|sdl\.h"),
    Dependency("X11", "libx11-dev", r"x11(/.*)?"),
    Dependency("OpenCL", "ocl-icd-opencl-dev", r"cl/(open)?cl\w*\.h(pp)?|opencl"),
    Dependency("GoogleTest", "libgtest-dev", r"gtest([/_].*)?"),
    Dependency("gflags", "libgflags-dev", r"gflags(/.*)?"),
    Dependency("glog", "libgoogle-glog-dev", r"glog(/.*)?"),
    Dependency("fmt", "libfmt-dev", r"fmt(/.*)?"),
    Dependency("Protocol Buffers", "libprotobuf-dev and protobuf-compiler", r"google/protobuf/.*|protobuf|protoc"),
    Dependency("HDF5", "libhdf5-dev", r"hdf5(\.h|_\w+)?|h5cpp\.h"),
    Dependency("NetCDF", "libnetcdf-dev", r"netcdf(\.h)?"),
    Dependency("FFTW", "libfftw3-dev", r"fftw3?f?(\.h)?"),
    Dependency("BLAS and LAPACK", "libopenblas-dev and liblapacke-dev", r"(c|open)?blas(\.h)?|lapacke?(\.h)?"),
    Dependency("GSL", "libgsl-dev", r"gsl(/.*|cblas)?"),
    Dependency("GMP", "libgmp-dev", r"gmp(xx)?(\.h)?"),
    Dependency("TBB", "libtbb-dev", r"tbb(/.*)?"),
    Dependency("OpenSSL", "libssl-dev", r"openssl(/.*)?|ssl|crypto"),
    Dependency("curl", "libcurl4-openssl-dev", r"curl(/.*)?"),
    Dependency("zlib", "zlib1g-dev", r"z|zlib(\.h)?"),
    Dependency("libpng", "libpng-dev", r"png(\.h)?"),
    Dependency("libjpeg", "libjpeg-dev", r"jpeg(lib\.h)?"),
    Dependency("libtiff", "libtiff-dev", r"tiff(io\.h)?"),
    Dependency("Python", "python3-dev", r"python(3|libs|\.h)?"),
    Dependency("NumPy", "python3-numpy", r"numpy(/.*)?"),
    Dependency("setuptools", "python3-setuptools", r"setuptools"),
    Dependency("pybind11", "pybind11-dev", r"pybind11(/.*)?"),
    Dependency("the host compiler clang", "clang", r"clang(\+\+)?"),
    Dependency("Fortran", "gfortran", r"gfortran"),
    Dependency("pkg-config", "pkg-config", r"pkg-?config"),
)


def dependency_named(name: str) -> Dependency | None:
    return next((each for each in DEPENDENCIES if re.fullmatch(each.names, name.lower())), None)
