// CUDA's hints to its optimiser, for the AMD build. None changes what a program computes.
#pragma once

#ifdef __HIP__
#define __grid_constant__
#define __inline_hint__
#define __maxnreg__(registers)
#endif
