cmake_minimum_required(VERSION 3.21)
project(row-statistics LANGUAGES CXX CUDA)

find_package(CUDAToolkit REQUIRED)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)

add_subdirectory(kernels)

add_executable(row-statistics main.cpp)
target_link_libraries(row-statistics PRIVATE kernels CUDA::cudart)
