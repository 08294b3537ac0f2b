// Views of arrays that Python owns.
#pragma once

#include <Eigen/Core>

namespace robustge {

using Eigen::Index;

// A matrix with any strides, counted in elements.
template <class T>
struct Strided {
  T* data;
  Index rows, cols, row_stride, col_stride = 1;

  T* row(Index i) const { return data + i * row_stride; }
  Strided block(Index i, Index j, Index height, Index width) const {
    return {row(i) + j * col_stride, height, width, row_stride, col_stride};
  }
  Strided row_block(Index i, Index height) const { return block(i, 0, height, cols); }
  Strided transposed() const { return {data, cols, rows, col_stride, row_stride}; }
  Strided<const T> read_only() const { return {data, rows, cols, row_stride, col_stride}; }
};

// Compressed sparse rows.
template <class T, class I>
struct Csr {
  const I* starts;
  const I* columns;
  const T* values;
  Index rows;

  Index entries() const { return starts[rows]; }
  Index length(Index i) const { return starts[i + 1] - starts[i]; }
};

constexpr Index ceil_div(Index count, Index size) { return (count + size - 1) / size; }

}  // namespace robustge
