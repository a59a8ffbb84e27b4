#include "Lists.h"

void max_geo_mean::findMeansInParallel(std::span<const Cell> cells, int m, std::span<double> means) {
#pragma omp parallel for
  for (int cell = 0; cell < m * m; ++cell)
    means[cell] = meanOf(cells, cell, m);
}
