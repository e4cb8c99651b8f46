from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

nvcc_flags = ["-O3", "--expt-relaxed-constexpr", "-gencode=arch=compute_80,code=sm_80"]

setup(
    name="row_softmax",
    ext_modules=[
        CUDAExtension(
            "row_softmax", ["csrc/binding.cpp", "csrc/cuda/softmax.cu"], extra_compile_args={"nvcc": nvcc_flags}
        )
    ],
    cmdclass={"build_ext": BuildExtension},
)
