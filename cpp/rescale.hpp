// Copying, scaling and checking in one sweep: a sweep over a large F costs a tenth of an edge pass.
#pragma once

#include "parallel.hpp"

namespace robustge {

// to = factor · from, which may be the same array. Returns whether every result is finite.
template <class T>
bool rescale(Strided<const T> from, T factor, Strided<T> to, Workers workers) {
  using Numbers = Eigen::Array<T, Eigen::Dynamic, 1>;
  const Index size = from.rows * from.cols;
  std::atomic<bool> finite{true};
  workers.for_flops(8.0 * size).run_ranges(size, 1 << 15, [&](Index first, Index count, int) {
    Eigen::Map<Numbers> result(to.data + first, count);
    result = Eigen::Map<const Numbers>(from.data + first, count) * factor;
    if ((result * T(0)).sum() != 0) finite = false;
  });
  return finite;
}

}  // namespace robustge
