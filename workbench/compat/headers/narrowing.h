// Lets the AMD build convert values in braces, as nvcc does. In a template or a macro, no one cast fits every use.
#pragma once

#ifdef __clang__
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#endif
