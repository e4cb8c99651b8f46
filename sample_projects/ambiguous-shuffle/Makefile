# Adds up a ledger's entries, which are fixed-point numbers. It fails to build: press b, then t.

HIPCC ?= hipcc
HIP_ARCH ?= gfx90a
HIPFLAGS = -O2 -std=c++17 $(addprefix --offload-arch=,$(HIP_ARCH))
export HIP_PLATFORM = amd

ledger: ledger.hip fixed.h wave_sum.h
	$(HIPCC) $(HIPFLAGS) -o $@ ledger.hip
