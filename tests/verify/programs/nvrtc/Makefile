app: main.c
	gcc -g -I/usr/local/cuda/include -o app main.c -L/usr/local/cuda/lib64 -lnvrtc -lcuda
