#pragma once

// A square of temperatures in device memory, row by row.
struct Plate {
  float *cells;
  int side;
};

// Moves every inner cell towards the mean of its four neighbours.
void diffuse(Plate from, Plate to);

// Adds every cell to *total, which is in device memory.
void add_up(Plate plate, float *total);
