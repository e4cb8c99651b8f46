# Counts distinct postcodes. It needs hipCUB, and fails to build: press b, then t.

HIPCC ?= hipcc
HIP_ARCH ?= gfx90a
HIPFLAGS = -O2 -std=c++17 $(addprefix --offload-arch=,$(HIP_ARCH))
export HIP_PLATFORM = amd

postcodes: postcodes.hip distinct.h
	$(HIPCC) $(HIPFLAGS) -o $@ postcodes.hip
