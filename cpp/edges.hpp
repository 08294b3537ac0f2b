// A term over the edges of a symmetric sparse matrix, in O(edges · K).
#pragma once

#include <cstdint>

#include "rows.hpp"
#include "term.hpp"

namespace robustge {

// Sums over unordered pairs, and adds the gradient to dF unless its data is null. With an order,
// entry (i, j) stands for the pair (order[i], order[j]): a shuffle without a second matrix.
// An edge is met from both ends, so each row of dF has one writer.
template <class T, class I>
Sums edge_pass(const Term<T>& term, Csr<T, I> W, const T* masses, const std::int64_t* order,
               Strided<const T> F, Strided<T> dF, Workers workers) {
  constexpr Index kRun = 128;  // The rows of a run are still in cache for its gradient.
  const RowChunks<T, I> chunks{W};
  const auto vertex = [order](Index i) { return order ? order[i] : i; };
  std::vector<Sums> parts(chunks.count());
  workers.for_flops(W.entries() * (16.0 * F.cols + 200)).run(chunks.count(), [&](Index chunk, int) {
    Sums sums;
    Index row = chunks.first_row(chunk);
    const Index end = W.starts[chunks.first_row(chunk + 1)];
    for (Index first = W.starts[row]; first < end; first += kRun) {
      const Index count = std::min(kRun, end - first), known = std::min(kRun + kPrefetchAhead, end - first);
      const T* neighbours[kRun + kPrefetchAhead];
      T scores[kRun], gradient[kRun]{};
      for (Index e = 0; e < known; ++e) neighbours[e] = F.row(vertex(W.columns[first + e]));
      const Index last_row =
          visit_rows(W.starts, row, first, first + count, [&](Index i, Index at, Index length) {
            const T* own = F.row(vertex(i));
            if (order && i + 2 < W.rows) prefetch_row(F.row(order[i + 2]), F.cols);
            if (dF.data) prefetch_row(dF.row(vertex(i)), F.cols);
            for (Index e = at - first; e < at - first + length; ++e) {
              prefetch_row(neighbours[std::min(e + kPrefetchAhead, known - 1)], F.cols);
              scores[e] = dot(own, neighbours[e], F.cols);
            }
          });
      term({count, scores, W.values + first, masses ? masses + first : nullptr, gradient}, sums);
      if (dF.data)
        visit_rows(W.starts, row, first, first + count, [&](Index i, Index at, Index length) {
          add_rows(dF.row(vertex(i)), neighbours + (at - first), gradient + (at - first), length, F.cols);
        });
      row = last_row;
    }
    parts[chunk] = sums;
  });
  return total(parts, 0.5);
}

}  // namespace robustge
