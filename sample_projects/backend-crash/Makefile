# Scores how alike two strips of 8-bit pixels are. It crashes the compiler: press b, then t, then p.

HIPCC ?= hipcc
GPU = gfx900
HIPFLAGS = -O2 -std=c++17 -fgpu-rdc --offload-arch=$(GPU)
export HIP_PLATFORM = amd

likeness: likeness.o
	$(HIPCC) $(HIPFLAGS) --hip-link -o $@ $^

likeness.o: likeness.hip
	$(HIPCC) $(HIPFLAGS) -c -o $@ $<
