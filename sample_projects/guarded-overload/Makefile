# Finds the centre of mass of a cloud of points. It fails to build for AMD: press b, then t.

ifeq ($(USE_HIP),1)
export HIP_PLATFORM = amd
HIP_ARCH ?= gfx90a
GPUCC = hipcc $(addprefix --offload-arch=,$(HIP_ARCH))
else
GPUCC = nvcc -arch=sm_75
endif

survey: survey.cu common/atomics.h common/gpu.h
	$(GPUCC) -O2 -std=c++17 -o $@ survey.cu
