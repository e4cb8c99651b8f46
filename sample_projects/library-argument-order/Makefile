# Gives each customer of a queue a starting time. It fails to build: press b, then t.
#
# The scan library is "installed" outside the tracked sources, as a system package would be.

HIPCC ?= hipcc
HIP_ARCH ?= gfx90a
HIPFLAGS = -O2 -std=c++17 $(addprefix --offload-arch=,$(HIP_ARCH))
export HIP_PLATFORM = amd

queue: queue.hip installed/include/tinyscan/tinyscan.hpp
	$(HIPCC) $(HIPFLAGS) -isystem installed/include -o $@ queue.hip

installed/include/tinyscan/tinyscan.hpp: packages/tinyscan-0.3.txt
	mkdir -p $(@D) && cp $< $@
