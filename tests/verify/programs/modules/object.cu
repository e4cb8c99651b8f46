// FindCUDA claims the file that it is given, so another target cannot compile the same one.
#include "kernel.cu"
