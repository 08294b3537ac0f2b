// Dense products, for the tiles and for the encoder. Running the encoder's here, and not in
// NumPy's BLAS, keeps a training step on one thread pool and its bits free of the thread count.
// Training multiplies narrow matrices, where this beats Eigen's product: see bench/product.cpp.
#pragma once

#include <algorithm>
#include <vector>

#include "base/parallel.hpp"
#include "base/simd.hpp"

namespace robustge {

constexpr Index kPanelDepth = 256;  // A packed panel of B then stays in the L1 cache.
constexpr Index kPanelRows = 6;     // 6 x 2 accumulators leave room for operands in 16 registers.

// C (+)= A · panel, for at most kPanelRows rows and Packets packets of columns.
template <int Packets, class T>
ROBUSTGE_INLINE void multiply_panel(Strided<const T> A, const T* panel, Strided<T> C, bool add) {
  constexpr Index kWidth = Packets * kLanes<T>;
  Packet<T> sums[kPanelRows][Packets];
  const T* rows[kPanelRows];
  for (Index i = 0; i < kPanelRows; ++i) {
    rows[i] = A.row(std::min(i, A.rows - 1));
    for (auto& sum : sums[i]) sum = simd::splat<T>(0);
  }
#pragma GCC unroll 4
  for (Index k = 0; k < A.cols; ++k) {
    Packet<T> b[Packets];
    for (int p = 0; p < Packets; ++p) b[p] = simd::load(panel + k * kWidth + p * kLanes<T>);
    for (Index i = 0; i < kPanelRows; ++i) {
      const auto a = simd::splat<T>(rows[i][k * A.col_stride]);
      for (int p = 0; p < Packets; ++p) sums[i][p] = simd::fma(a, b[p], sums[i][p]);
    }
  }
  const bool whole = C.rows == kPanelRows && C.cols == kWidth;
  T spill[kPanelRows * kWidth];
#pragma GCC unroll 6
  for (Index i = 0; i < kPanelRows; ++i)
#pragma GCC unroll 2
    for (int p = 0; p < Packets; ++p) {
      T* to = (whole ? C.row(i) : spill + i * kWidth) + p * kLanes<T>;
      simd::store(to, whole && add ? simd::add(sums[i][p], simd::load(to)) : sums[i][p]);
    }
  if (whole) return;
  for (Index i = 0; i < C.rows; ++i)
    for (Index j = 0; j < C.cols; ++j) C.row(i)[j] = spill[i * kWidth + j] + (add ? C.row(i)[j] : 0);
}

template <int Packets, class T>
void multiply_columns(Strided<const T> A, Strided<const T> B, Strided<T> C, bool add) {
  constexpr Index kWidth = Packets * kLanes<T>;
  alignas(64) T panel[kPanelDepth * kWidth];
  if (B.col_stride == 1 && B.cols == kWidth) {
    for (Index k = 0; k < B.rows; ++k)
      for (Index j = 0; j < kWidth; j += kLanes<T>)
        simd::store(panel + k * kWidth + j, simd::load(B.row(k) + j));
  } else {
    for (Index k = 0; k < B.rows; ++k)
      for (Index j = 0; j < kWidth; ++j) panel[k * kWidth + j] = j < B.cols ? B.row(k)[j * B.col_stride] : 0;
  }
  for (Index i = 0; i < A.rows; i += kPanelRows) {
    const Index height = std::min(kPanelRows, A.rows - i);
    multiply_panel<Packets>(A.row_block(i, height), panel, C.row_block(i, height), add);
  }
}

// C (+)= A · B on one thread. C's rows are contiguous, and A has at least one column.
template <class T>
void multiply(Strided<const T> A, Strided<const T> B, Strided<T> C, bool add) {
  for (Index k = 0; k < A.cols; k += kPanelDepth) {
    const Index depth = std::min(kPanelDepth, A.cols - k);
    const auto a = A.block(0, k, A.rows, depth), b = B.row_block(k, depth);
    for (Index j = 0; j < B.cols; j += 2 * kLanes<T>) {
      const Index width = std::min(2 * kLanes<T>, B.cols - j);
      const auto columns = width > kLanes<T> ? multiply_columns<2, T> : multiply_columns<1, T>;
      columns(a, b.block(0, j, depth, width), C.block(0, j, C.rows, width), add || k);
    }
  }
}

// What a layer does to a product's rows while they are still in cache.
template <class T>
struct Finish {
  const T* bias;  // One per column, or null.
  bool relu;
  const T* gate;  // Shaped like the product, or null: entries where it is not positive become 0.

  void operator()(Strided<T> C, Index first, Index count) const {
    for (Index i = first; i < first + count; ++i) {
      T* row = C.row(i);
      const T lowest = relu ? 0 : -std::numeric_limits<T>::infinity();
      if (bias || relu)
        for (Index j = 0; j < C.cols; ++j) row[j] = std::max(row[j] + (bias ? bias[j] : 0), lowest);
      if (gate)
        for (Index j = 0; j < C.cols; ++j) row[j] = gate[i * C.cols + j] > 0 ? row[j] : 0;
    }
  }
};

template <class T>
void dense_product(Strided<const T> A, Strided<const T> B, Strided<T> C, Finish<T> finish, Workers workers) {
  constexpr Index kBlockRows = 144, kMaxSlices = 16;
  if (A.rows == 1 && A.col_stride == 1 && B.col_stride == 1) {  // Packing B would cost more than the product.
    using Row = Eigen::RowVector<T, Eigen::Dynamic>;
    using Rows = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    Eigen::Map<Row>(C.data, C.cols).noalias() =
        Eigen::Map<const Row>(A.data, A.cols) *
        Eigen::Map<const Rows, 0, Eigen::OuterStride<>>(B.data, B.rows, B.cols,
                                                        Eigen::OuterStride<>(B.row_stride));
    return finish(C, 0, 1);
  }
  workers = workers.for_flops(2.0 * A.rows * A.cols * B.cols);
  // A gradient has few rows to share out, so its long inner dimension is sliced and summed in order.
  const Index slices =
      A.rows > 4 * kBlockRows ? 1 : std::clamp<Index>(A.cols / (2 * kPanelDepth), 1, kMaxSlices);
  if (slices == 1) {
    workers.run_ranges(A.rows, kBlockRows, [&](Index first, Index count, int) {
      multiply(A.row_block(first, count), B, C.row_block(first, count), false);
      finish(C, first, count);
    });
    return;
  }
  Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic> parts(C.rows * C.cols, slices);
  workers.run(slices, [&](Index slice, int) {
    const Index k = A.cols * slice / slices, depth = A.cols * (slice + 1) / slices - k;
    multiply(A.block(0, k, A.rows, depth), B.row_block(k, depth),
             {parts.col(slice).data(), C.rows, C.cols, C.cols}, false);
  });
  Eigen::Map<Eigen::Vector<T, Eigen::Dynamic>> sum(C.data, parts.rows());
  sum = parts.col(0);
  for (Index slice = 1; slice < slices; ++slice) sum += parts.col(slice);
  finish(C, 0, C.rows);
}

}  // namespace robustge
