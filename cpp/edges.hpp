// A term over the edges of a symmetric sparse matrix, in O(edges · K).
#pragma once

#include "rows.hpp"
#include "term.hpp"

namespace robustge {

// The rows [row, end_row) of the pass, in runs of entries that may span rows.
template <class T, class I, class Width>
Sums edge_rows(const Term<T>& term, Csr<T, I> W, const T* masses, const T* F, T* dF, Width K, Index row,
               Index end_row) {
  constexpr Index kRun = 64;  // The rows of a run are still in cache for its gradient.
  const Index end = W.starts[end_row];
  Sums sums;
  for (Index first = W.starts[row]; first < end; first += kRun) {
    const Index count = std::min(kRun, end - first), next = std::min(kRun, end - first - count);
    const I* columns = W.columns + first;
    T scores[kRun], gradient[kRun]{};
    prefetch_row(W.values + first, count);
    if (next) prefetch_row(columns + count, std::min(2 * kRun, end - first - count));
    // Fetching the next run's rows takes as long as all the arithmetic, so it is spread over both loops.
    const auto fetch = [&](Index e) { prefetch_row(F + columns[e < next ? count + e : 0] * Index(K), K); };
    const Index last_row = visit_rows(W.starts, row, first, count, [&](Index i, Index from, Index to) {
      for (Index e = from; e < to; ++e) {
        if (!dF)
          fetch(e);
        else if (e % 2)
          fetch(e / 2);
        scores[e] = dot(F + i * K, F + columns[e] * Index(K), K);
      }
    });
    term({count, scores, W.values + first, masses ? masses + first : nullptr, gradient}, sums);
    if (dF)
      visit_rows(W.starts, row, first, count, [&](Index i, Index from, Index to) {
        add_rows(dF + i * K, F, K, columns + from, gradient + from, to - from, [&](Index e) {
          if ((from + e) % 2) fetch((kRun + from + e) / 2);
        });
      });
    row = last_row;
  }
  return sums;
}

// Sums over unordered pairs, and adds the gradient to dF unless it is null. An edge is met from
// both ends, so each row of dF has one writer.
template <class T, class I>
Sums edge_pass(const Term<T>& term, Csr<T, I> W, const T* masses, Strided<const T> F, Strided<T> dF,
               Workers workers) {
  const RowChunks<T, I> chunks{W};
  std::vector<Sums> parts(chunks.count());
  workers.for_flops(W.entries() * (16.0 * F.cols + 200)).run(chunks.count(), [&](Index chunk, int) {
    with_width(F.cols, [&](auto K) {
      parts[chunk] = edge_rows(term, W, masses, F.data, dF.data, K, chunks.first_row(chunk),
                               chunks.first_row(chunk + 1));
    });
  });
  return total(parts, 0.5);
}

}  // namespace robustge
