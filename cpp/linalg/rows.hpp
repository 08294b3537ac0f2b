// Work on the rows of a dense matrix that a sparse one picks out.
#pragma once

#include <algorithm>
#include <array>

#include "base/parallel.hpp"
#include "base/simd.hpp"

namespace robustge {

constexpr Index kPrefetchAhead = 24;

template <class T>
ROBUSTGE_INLINE T dot(const T* a, const T* b, Index width) {
  auto sum = simd::splat<T>(0);
  Index k = 0;
  for (; k + kLanes<T> <= width; k += kLanes<T>) sum = simd::fma(simd::load(a + k), simd::load(b + k), sum);
  if (k < width) sum = simd::fma(simd::load_first(a + k, width - k), simd::load_first(b + k, width - k), sum);
  return simd::sum(sum);
}

template <int Packets, class T, class I, class Width, class Fetch>
ROBUSTGE_INLINE void add_packets(T* out, const T* matrix, Width width, const I* rows, const T* factors,
                                 Index count, Index k, Fetch fetch) {
  Packet<T> sums[Packets];
  for (int p = 0; p < Packets; ++p) sums[p] = simd::load(out + k + p * kLanes<T>);
  for (Index e = 0; e < count; ++e) {
    if (k == 0) fetch(e);
    const auto factor = simd::splat<T>(factors[e]);
    const T* row = matrix + rows[e] * Index(width) + k;
    for (int p = 0; p < Packets; ++p) sums[p] = simd::fma(factor, simd::load(row + p * kLanes<T>), sums[p]);
  }
  for (int p = 0; p < Packets; ++p) simd::store(out + k + p * kLanes<T>, sums[p]);
}

// out += Σ factors[e] · matrix[rows[e]], with as many columns at a time as the registers hold.
// fetch(e) lets the caller prefetch between the additions.
template <class T, class I, class Width, class Fetch>
ROBUSTGE_INLINE void add_rows(T* out, const T* matrix, Width width, const I* rows, const T* factors,
                              Index count, Fetch fetch) {
  Index k = 0;
  for (; k + 8 * kLanes<T> <= width; k += 8 * kLanes<T>)
    add_packets<8>(out, matrix, width, rows, factors, count, k, fetch);
  for (; k + 4 * kLanes<T> <= width; k += 4 * kLanes<T>)
    add_packets<4>(out, matrix, width, rows, factors, count, k, fetch);
  for (; k + 2 * kLanes<T> <= width; k += 2 * kLanes<T>)
    add_packets<2>(out, matrix, width, rows, factors, count, k, fetch);
  for (; k + kLanes<T> <= width; k += kLanes<T>)
    add_packets<1>(out, matrix, width, rows, factors, count, k, fetch);
  if (k == width) return;
  auto sum = simd::load_first(out + k, width - k);
  for (Index e = 0; e < count; ++e)
    sum = simd::fma(simd::splat<T>(factors[e]),
                    simd::load_first(matrix + rows[e] * Index(width) + k, width - k), sum);
  simd::store_first(out + k, sum, width - k);
}

// Calls body(width), with the common widths as constants so that the loops over a row unroll.
template <class Body>
void with_width(Index width, Body body) {
  if (width == 16) return body(std::integral_constant<Index, 16>{});
  if (width == 32) return body(std::integral_constant<Index, 32>{});
  if (width == 64) return body(std::integral_constant<Index, 64>{});
  body(width);
}

// A row of constant width is copied, so that it stays in registers across the stores around it.
template <class T, Index Width>
ROBUSTGE_INLINE std::array<T, Width> held_row(const T* row, std::integral_constant<Index, Width>) {
  std::array<T, Width> copy;
  for (Index k = 0; k < Width; k += kLanes<T>) simd::store(&copy[k], simd::load(row + k));
  return copy;
}

template <class T>
ROBUSTGE_INLINE const T* held_row(const T* row, Index) {
  return row;
}

// Cuts a sparse matrix into chunks of whole rows with about equal work, so that a row has one writer.
template <class T, class I>
struct RowChunks {
  const Csr<T, I>& matrix;
  // Long chunks stream better, and many share out better.
  const Index work = std::clamp<Index>((matrix.entries() + matrix.rows) / 128, 4096, 32768);

  Index count() const { return ceil_div(matrix.entries() + matrix.rows, work); }
  Index first_row(Index chunk) const {
    const auto before = [&](const I& start) { return start + (&start - matrix.starts) < chunk * work; };
    return std::partition_point(matrix.starts, matrix.starts + matrix.rows, before) - matrix.starts;
  }
};

// Calls visit(row, from, to) for each row's share of the `count` entries from `first` on, with
// positions counted from `first`. The search starts at `row`; returns the last row visited.
template <class I, class Visit>
ROBUSTGE_INLINE Index visit_rows(const I* starts, Index row, Index first, Index count, Visit visit) {
  for (Index from = 0, to; from < count; from = to) {
    while (starts[row + 1] <= first + from) ++row;
    to = std::min<Index>(starts[row + 1] - first, count);
    visit(row, from, to);
  }
  return row;
}

}  // namespace robustge
