// A term over the edges of a symmetric sparse matrix, in O(edges · K).
#pragma once

#include "linalg/rows.hpp"
#include "linalg/sparse.hpp"
#include "objective/term.hpp"

namespace robustge {

template <class T, class I>
struct Edges {
  Csr<T, I> W;
  const T* masses;  // One per entry of W. Null stands for ones.
  const I* places;  // Each vertex's own row of F and dF. Null stands for 0, 1, 2, ...

  Index place(Index vertex) const { return places ? places[vertex] : vertex; }
};

// The rows [row, end_row) of the pass, in runs of entries that may span rows.
template <class T, class I, class Width>
Sums edge_rows(const Term<T>& term, const Edges<T, I> edges, const T* F, T* dF, Width K, Index row,
               Index end_row) {
  // Whole packs, and few enough that the rows of a run are still in cache for its gradient.
  constexpr Index kRun = ceil_div(96, Pack<T>::kSize) * Pack<T>::kSize;
  constexpr Index kRowsAhead = 4;
  const Csr<T, I>& W = edges.W;
  const Index end = W.starts[end_row];
  Sums sums;
  I neighbours[kRun + kPrefetchAhead]{};  // Past the last entry, stale ones are prefetched in vain.
  for (Index first = W.starts[row]; first < end; first += kRun) {
    const Index count = std::min(kRun, end - first), known = std::min(kRun + kPrefetchAhead, end - first);
    for (Index e = 0; e < known; ++e) neighbours[e] = I(edges.place(W.columns[first + e]));
    if (first + 3 * kRun <= end) {
      prefetch_row(W.columns + first + 2 * kRun, kRun);
      prefetch_row(W.values + first + kRun, kRun);
    }

    alignas(64) T scores[kRun], gradient[kRun];
    const Index last_row = visit_rows(W.starts, row, first, count, [&](Index i, Index from, Index to) {
      const Index later = edges.place(std::min(i + kRowsAhead, end_row - 1));
      prefetch_row(F + later * K, K);
      if (dF) prefetch_row(dF + later * K, K);
      const auto own = held_row(F + edges.place(i) * K, K);
      for (Index e = from; e < to; ++e) {
        prefetch_row(F + neighbours[e + kPrefetchAhead] * Index(K), K);
        scores[e] = dot(&own[0], F + neighbours[e] * Index(K), K);
        gradient[e] = 0;
      }
    });
    term({count, scores, W.values + first, edges.masses ? edges.masses + first : nullptr, gradient}, sums);
    if (dF)
      visit_rows(W.starts, row, first, count, [&](Index i, Index from, Index to) {
        add_rows(dF + edges.place(i) * K, F, K, neighbours + from, gradient + from, to - from, [](Index) {});
      });
    row = last_row;
  }
  return sums;
}

// Sums over unordered pairs, and adds the gradient to dF unless it is null. An edge is met from
// both ends, so each row of dF has one writer.
template <class T, class I>
Sums edge_pass(const Term<T>& term, Edges<T, I> edges, Strided<const T> F, Strided<T> dF, Workers workers) {
  const RowChunks<T, I> chunks{edges.W};
  std::vector<Sums> parts(chunks.count());
  workers.for_flops(edges.W.entries() * (16.0 * F.cols + 200)).run(chunks.count(), [&](Index chunk, int) {
    with_width(F.cols, [&](auto K) {
      parts[chunk] =
          edge_rows(term, edges, F.data, dF.data, K, chunks.first_row(chunk), chunks.first_row(chunk + 1));
    });
  });
  return total(parts, 0.5);
}

// The edge pass over a list of pairs, which may repeat.
template <class T>
Sums pair_pass(const Term<T>& term, Pairs pairs, const T* weights, const T* masses, Strided<const T> F,
               Strided<T> dF, Workers workers) {
  // Each pair is an entry from its left end, and `count` entries later from its right.
  const Index count = pairs.count;
  const auto end = [&](Index entry) {
    return entry < count ? pairs.left[entry] : pairs.right[entry - count];
  };
  const Index entries = 2 * count;
  std::vector<std::int64_t> starts(F.rows + 1), columns(entries);
  std::vector<T> values(entries), entry_masses(masses ? entries : 0);
  group_by(entries, F.rows, end, starts.data(), columns.data());
  for (Index k = 0; k < entries; ++k) {
    const Index entry = columns[k], e = entry < count ? entry : entry - count;
    columns[k] = entry < count ? pairs.right[e] : pairs.left[e];
    values[k] = weights[e];
    if (masses) entry_masses[k] = masses[e];
  }
  const Csr<T, std::int64_t> W{starts.data(), columns.data(), values.data(), F.rows};
  return edge_pass<T, std::int64_t>(term, {W, masses ? entry_masses.data() : nullptr, nullptr}, F, dF,
                                    workers);
}

}  // namespace robustge
