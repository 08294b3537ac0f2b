// Copying, scaling and checking in one sweep: a sweep over a large F costs a tenth of an edge pass.
#pragma once

#include "base/parallel.hpp"

namespace robustge {

// to = factor · from, cut or padded with zeros to the width of `to`; they may be the same array.
// Returns whether every result is finite.
template <class T>
bool rescale(Strided<const T> from, T factor, Strided<T> to, Workers workers) {
  using Table = Eigen::Array<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Index shared = std::min(from.cols, to.cols);
  std::atomic<bool> finite{true};
  workers.for_flops(8.0 * to.rows * to.cols).run_ranges(to.rows, 1024, [&](Index first, Index count, int) {
    const Eigen::Map<const Table> source(from.row(first), count, from.cols);
    Eigen::Map<Table> result(to.row(first), count, to.cols);
    if (from.cols == to.cols) {
      result = source * factor;
    } else {
      result.setZero();
      result.leftCols(shared) = source.leftCols(shared) * factor;
    }
    if ((result * T(0)).sum() != 0) finite = false;
  });
  return finite;
}

}  // namespace robustge
