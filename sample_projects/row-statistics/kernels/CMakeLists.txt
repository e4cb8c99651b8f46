add_library(kernels normalise.cu outliers.cu)
target_include_directories(kernels PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(kernels PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr -Xcompiler=-Wall>)
set_target_properties(kernels PROPERTIES CUDA_ARCHITECTURES "75;86")
