// The merge rule: repeats in one direction add up, the two directions merge by their maximum, and loops
// and zeros are dropped.
#pragma once

#include <cmath>
#include <limits>
#include <optional>

#include "base/hashing.hpp"
#include "input/blocks.hpp"
#include "input/sorting.hpp"

namespace robustge {

// Null weights stand for ones.
template <class T, class I>
struct EdgeList {
  const I *sources, *targets;
  const T* weights;
  Index count, vertices;
};

struct MergeCounts {
  Index repeats = 0, zeros = 0, loops = 0, both_ways = 0;
  std::optional<std::pair<Index, Index>> overflow;  // The first source and target whose sum is infinite.

  void note_overflow(std::pair<Index, Index> ends) { overflow = std::min(overflow.value_or(ends), ends); }
  void add(const MergeCounts& other) {
    repeats += other.repeats, zeros += other.zeros, loops += other.loops, both_ways += other.both_ways;
    if (other.overflow) note_overflow(*other.overflow);
  }
};

// An edge within a block of the upper triangle. Its key is the row, the column and a bit for the direction.
template <class T>
struct KeyedEdge {
  std::uint64_t key;
  T weight;
};

// The weight of the pair i <= j, from all the edges that list it; 0 if it is dropped.
template <class T>
T merged_weight(Index i, Index j, KeyedEdge<T>* edges, Index count, MergeCounts& counts) {
  // The rounding of a sum of three or more depends on their order.
  if (count > 2) std::sort(edges, edges + count, [](auto& a, auto& b) { return a.weight < b.weight; });
  double sums[2] = {};
  Index listed[2] = {};
  for (Index k = 0; k < count; ++k) sums[edges[k].key & 1] += edges[k].weight, ++listed[edges[k].key & 1];
  for (const bool reversed : {false, true}) {
    if (!listed[reversed]) continue;
    counts.repeats += listed[reversed] - 1;
    counts.zeros += sums[reversed] == 0;
    if (std::isinf(T(sums[reversed]))) counts.note_overflow(reversed ? std::pair(j, i) : std::pair(i, j));
  }
  counts.loops += i == j && sums[0] > 0;
  counts.both_ways += sums[0] > 0 && sums[1] > 0;
  return i == j ? 0 : T(std::max(sums[0], sums[1]));
}

// Leaves one entry per pair in the blocks of an upper triangle, sorted by row and column.
template <class T, class I>
MergeCounts merge_pairs(RowBlocks<T, I>& upper, Index vertices, Workers workers) {
  int column_bits = 0;
  while (vertices > Index(1) << column_bits) ++column_bits;
  struct alignas(64) Desk {
    std::vector<KeyedEdge<T>> edges, spare;
    MergeCounts counts;
  };
  std::vector<Desk> desks(workers.threads);
  workers.run(upper.count(), [&](Index block, int thread) {
    Desk& desk = desks[thread];
    const Index top = upper.first_row(block), size = upper.size(block);
    desk.edges.resize(size), desk.spare.resize(size);
    upper.for_each(block, [&, next = desk.edges.data()](Index i, Index j, T weight, bool reversed) mutable {
      *next++ = {std::uint64_t((i - top) << column_bits | j) << 1 | reversed, weight};
    });
    const auto pair = [](const KeyedEdge<T>& edge) { return edge.key >> 1; };
    radix_sort(desk.edges.data(), size, desk.spare.data(), pair);
    upper.replace(block, [&](auto put) {
      for_each_run(desk.edges.data(), size, pair, [&](KeyedEdge<T>* run, Index count) {
        const Index i = top + (pair(*run) >> column_bits), j = pair(*run) & ((Index(1) << column_bits) - 1);
        const T weight = count == 1 && i != j && run->weight > 0
                             ? run->weight  // The usual case, for speed.
                             : merged_weight(i, j, run, count, desk.counts);
        if (weight > 0) put(i, j, weight);
      });
    });
  });
  MergeCounts counts;
  for (const Desk& desk : desks) counts.add(desk.counts);
  return counts;
}

// Writes W as compressed rows. `columns` and `values` have room for two entries per edge.
template <class T, class I>
MergeCounts merge_edges(EdgeList<T, I> edges, I* starts, I* columns, T* values, Workers workers) {
  workers = workers.for_flops(100.0 * edges.count);
  RowBlocks<T, I> W(edges.vertices, columns, values, 2 * edges.count);
  const auto above_diagonal = [edges](Index e, auto put) {
    const Index i = edges.sources[e], j = edges.targets[e], low = std::min(i, j);
    put(low, i + j - low, edges.weights ? edges.weights[e] : T(1), i > j);
  };
  W.prepend(edges.count, above_diagonal, workers);
  const MergeCounts counts = merge_pairs(W, edges.vertices, workers);
  // Mirrored entries arrive by ascending column, and go before the row's own: no second sort is needed.
  const auto mirrored = [&](Index block, auto put) {
    W.for_each(block, [&](Index i, Index j, T weight, bool) { put(j, i, weight, false); });
  };
  W.prepend(W.count(), mirrored, workers);
  W.compress(starts, workers);
  return counts;
}

// Whether the rule would leave W as it is. Unlike a transpose, the test of symmetry needs no memory: the
// entries' hashes, added above the diagonal and subtracted below it, cancel by chance once in 2^64.
template <class T, class I>
bool is_merged(Csr<T, I> W, Workers workers) {
  std::atomic<std::uint64_t> balance{0};
  std::atomic<bool> all_kept{true};
  workers.for_flops(16.0 * W.entries()).run_ranges(W.rows, 256, [&](Index first, Index count, int) {
    if (!all_kept) return;
    std::uint64_t sum = 0;
    bool kept = true;
    for (Index i = first; i < first + count; ++i) {
      for (Index k = W.starts[i], previous = -1; k < W.starts[i + 1]; previous = W.columns[k++]) {
        const Index j = W.columns[k], low = std::min(i, j);
        const T weight = W.values[k];
        kept &= (j > previous) & (j != i) & (weight > 0) & (weight <= std::numeric_limits<T>::max());
        std::uint64_t bits = 0;
        std::memcpy(&bits, &weight, sizeof(T));
        sum += (2 * (i < j) - 1) * mixed(mixed(W.rows, low * std::uint64_t(W.rows) + (i + j - low)), bits);
      }
    }
    balance += sum;
    if (!kept) all_kept = false;
  });
  return all_kept && balance == 0;
}

}  // namespace robustge
