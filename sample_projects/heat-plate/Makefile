# Heat spreading through a square plate.

NVCC ?= nvcc
NVCCFLAGS = -O2 -std=c++17 -arch=sm_75 -Xcompiler -Wall

OBJECTS = src/main.o src/diffuse.o src/statistics.o

heat-plate: $(OBJECTS)
	$(NVCC) $(NVCCFLAGS) -o $@ $(OBJECTS)

%.o: %.cu src/plate.h src/check.h
	$(NVCC) $(NVCCFLAGS) -c -o $@ $<

clean:
	rm -f heat-plate $(OBJECTS)

.PHONY: clean
