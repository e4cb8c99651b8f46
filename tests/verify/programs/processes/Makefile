HIPCC = hipcc -O1 -std=c++17 --offload-arch=gfx90a -fgpu-rdc -fPIC

app: main.cpp libcount.so
	g++ -o $@ main.cpp -L. -lcount -lpthread -Wl,-rpath,'$$ORIGIN'

libcount.so: count.hip step.hip
	$(HIPCC) -shared -o $@ $^
