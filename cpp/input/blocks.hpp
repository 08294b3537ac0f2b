// A sparse matrix under construction, in the arrays that will hold it. Sending each entry straight to its
// row would miss the cache every time, so entries go to blocks of rows, which are then ordered in cache.
#pragma once

#include <cstdint>
#include <cstring>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "base/parallel.hpp"
#include "base/scratch.hpp"

namespace robustge {

template <class T, class I>
class RowBlocks {
 public:
  // `columns` and `values` have room for `capacity` entries.
  RowBlocks(Index rows, I* columns, T* values, Index capacity)
      : rows_(rows), columns_(columns), values_(values), tags_(capacity) {
    const Index wanted = std::clamp<Index>(capacity / kBlockEntries, 1, kMaxBlocks);
    while (shift_ < kMaxShift && (rows >> shift_) > wanted) ++shift_;
    starts_.resize(ceil_div(rows, Index(1) << shift_));
    sizes_.resize(starts_.size());
  }

  Index count() const { return starts_.size(); }
  Index size(Index block) const { return sizes_[block]; }
  Index first_row(Index block) const { return block << shift_; }

  // Calls visit(row, column, value, flag) on a block's entries, in order.
  template <class Visit>
  void for_each(Index block, Visit visit) const {
    const Index first = first_row(block);
    for (Index k = starts_[block], end = k + sizes_[block]; k < end; ++k)
      visit(first + (tags_[k] >> 1), Index(columns_[k]), values_[k], bool(tags_[k] & 1));
  }

  // Replaces a block's entries by the no more numerous ones that list(put) puts.
  template <class List>
  void replace(Index block, List list) {
    Index next = starts_[block];
    list([&](Index row, Index column, T value) { store(next++, row, column, value, false); });
    sizes_[block] = next - starts_[block];
  }

  // Inserts, before each block's own entries and in order, those that list(item, put) puts for each item.
  template <class List>
  void prepend(Index items, List list, Workers workers) {
    const Index range = ceil_div(items + 1, std::min<Index>(count() + 1, kMaxRanges));
    std::vector<std::vector<Index>> places(ceil_div(items, range), std::vector<Index>(count()));
    const auto sweep = [&](auto visit) {
      workers.run_ranges(items, range, [&](Index first, Index length, int) {
        Index* next = places[first / range].data();
        for (Index item = first; item < first + length; ++item)
          list(item, [&](Index row, auto... entry) { visit(next[row >> shift_]++, row, entry...); });
      });
    };
    sweep([](auto...) {});
    std::vector<Index> bounds(count() + 1), own_starts(count());
    for (Index block = 0, next = 0; block < count(); ++block) {
      for (auto& place : places) next += std::exchange(place[block], next);
      own_starts[block] = next;
      bounds[block + 1] = next += sizes_[block];
    }
    move_to(own_starts);
    sweep([&](auto... entry) { store(entry...); });
    for (Index block = 0; block < count(); ++block)
      starts_[block] = bounds[block], sizes_[block] = bounds[block + 1] - bounds[block];
  }

  // After `prepend`, which leaves no gaps: groups the entries by row, in order, into compressed rows.
  void compress(I* row_starts, Workers workers) {
    std::vector<std::vector<std::pair<I, T>>> buffers(workers.threads);
    row_starts[0] = 0;
    workers.run(count(), [&](Index block, int thread) {
      const Index first = first_row(block), start = starts_[block];
      I *next = row_starts + 1, *end = next + std::min(rows_, first_row(block + 1));
      std::fill(next + first, end, 0);
      for_each(block, [&](Index row, auto...) { ++next[row]; });
      std::exclusive_scan(next + first, end, next + first, I(start));
      auto& grouped = buffers[thread];
      grouped.resize(size(block));
      for_each(block,
               [&](Index row, I column, T value, bool) { grouped[next[row]++ - start] = {column, value}; });
      for (Index k = 0; k < size(block); ++k) std::tie(columns_[start + k], values_[start + k]) = grouped[k];
    });
  }

 private:
  static constexpr Index kBlockEntries = 1 << 14, kMaxBlocks = 1 << 12, kMaxRanges = 32;
  static constexpr int kMaxShift = 15;  // A tag holds the row within its block, and the flag.

  void store(Index k, Index row, Index column, T value, bool flag) {
    tags_[k] = std::uint16_t((row & ((1 << shift_) - 1)) << 1 | flag);
    columns_[k] = I(column);
    values_[k] = value;
  }

  // Blocks keep their order, so none is overwritten if those that move the same way go front first.
  void move_to(const std::vector<Index>& targets) {
    const auto move = [&](Index block) {
      const auto slide = [&](auto* array) {
        std::memmove(array + targets[block], array + starts_[block], sizes_[block] * sizeof(*array));
      };
      slide(columns_), slide(values_), slide(tags_.data());
    };
    for (Index block = 0; block < count(); ++block)
      if (targets[block] < starts_[block]) move(block);
    for (Index block = count() - 1; block >= 0; --block)
      if (targets[block] > starts_[block]) move(block);
    starts_ = targets;
  }

  Index rows_;
  I* columns_;
  T* values_;
  Scratch<std::uint16_t> tags_;
  int shift_ = 0;
  std::vector<Index> starts_, sizes_;
};

}  // namespace robustge
