// Lets the AMD build convert values in braces, as nvcc does.
#pragma once

#ifdef __clang__
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#endif
