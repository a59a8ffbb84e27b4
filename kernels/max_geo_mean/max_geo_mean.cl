// For each cell of an m x m grid over the unit square: the geometric mean of its points' distances to its centre.
// The three kernels differ only in how they find the points.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef struct Node {
  double2 point;
  global const struct Node *next;
} Node;

typedef struct Cell {
  global const Node *first;
} Cell;

static double log_distance(double2 point, int cell, int m) {
  const double2 offset = point - ((double2)(cell % m, cell / m) + 0.5) / m;
  return 0.5 * log(dot(offset, offset));
}

static double mean_of(double sum, uint count) { return count ? exp(sum / count) : 0; }

// The lists were flattened: a cell's points are those from starts[cell] up to starts[cell + 1].
kernel void flat_means(global const uint *starts, global const double2 *points, int m, global double *means) {
  const int cell = get_global_id(0);
  double sum = 0;
  for (uint index = starts[cell]; index < starts[cell + 1]; ++index)
    sum += log_distance(points[index], cell, m);
  means[cell] = mean_of(sum, starts[cell + 1] - starts[cell]);
}

// The pool is a buffer, which the host saw at `host_cells` when it stored the pointers.
kernel void relocated_means(global const Cell *cells, ulong host_cells, int m, global double *means) {
  const int cell = get_global_id(0);
  double sum = 0;
  uint count = 0;
  for (global const Node *node = cells[cell].first; node; node = node->next, ++count) {
    node = (global const Node *)((global const char *)cells + ((ulong)node - host_cells));
    sum += log_distance(node->point, cell, m);
  }
  means[cell] = mean_of(sum, count);
}

// The pool is shared virtual memory, so the host's pointers work as they are.
kernel void linked_means(global const Cell *cells, int m, global double *means) {
  const int cell = get_global_id(0);
  double sum = 0;
  uint count = 0;
  for (global const Node *node = cells[cell].first; node; node = node->next, ++count)
    sum += log_distance(node->point, cell, m);
  means[cell] = mean_of(sum, count);
}
