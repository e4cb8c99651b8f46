#pragma once

// All pointers are to memory that the GPU can reach. `packed` holds bfloat16 values.
void normalise_rows(const float *cells, void *packed, int rows, int columns);
void count_outliers(const void *packed, int count, float limit, int *outliers);
