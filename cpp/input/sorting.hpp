// Radix sorts, by a number and by text.
#pragma once

#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "base/scratch.hpp"
#include "base/simd.hpp"
#include "input/arrow.hpp"

namespace robustge {

// Sorts by key(item), a 64-bit word, and skips the bits on which all keys agree. `spare` is as long as
// `items`.
template <class Item, class Key>
void radix_sort(Item* items, Index count, Item* spare, Key key) {
  constexpr int kDigitBits = 10, kDigits = 1 << kDigitBits, kFew = 128;
  if (count < kFew) return std::sort(items, items + count, [&](auto& a, auto& b) { return key(a) < key(b); });
  std::uint64_t varying = 0;
  for (Index k = 0; k < count; ++k) varying |= key(items[k]) ^ key(items[0]);
  Item *from = items, *to = spare;
  for (int shift = 0; shift < 64 && varying >> shift; shift += kDigitBits) {
    while (!(varying >> shift & 1)) ++shift;
    std::array<Index, kDigits> next{};
    for (Index k = 0; k < count; ++k) ++next[(key(from[k]) >> shift) % kDigits];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), Index(0));
    for (Index k = 0; k < count; ++k) to[next[(key(from[k]) >> shift) % kDigits]++] = from[k];
    std::swap(from, to);
  }
  if (from != items) std::copy_n(from, count, items);
}

// Calls visit(first, count) on each run of items with equal keys.
template <class Item, class Key, class Visit>
void for_each_run(Item* items, Index count, Key key, Visit visit) {
  for (Index first = 0, last = 0; first < count; first = last) {
    while (last < count && key(items[last]) == key(items[first])) ++last;
    visit(items + first, last - first);
  }
}

// Writes the rows in the order of their text's bytes. Each step sorts a run of ties by its next 7 bytes and
// an eighth that says how many were left, up to 8.
inline void text_order(const Column& column, Index* order) {
  struct Row {
    std::uint64_t key;
    Index number;
  };
  const Index size = column.size();
  const Scratch<Cell> cells(size);
  const Scratch<Row> rows(size), spare(size);
  column.read(0, size, cells.data());
  for (Index k = 0; k < size; ++k) rows[k].number = k;
  const auto key = [](const Row& row) { return row.key; };
  struct Ties {
    Row* first;
    Index count, depth;
  };
  for (std::vector<Ties> pending{{rows.data(), size, 0}}; !pending.empty();) {
    const Ties ties = pending.back();
    pending.pop_back();
    for (Index k = 0; k < ties.count; ++k) {
      if (k + 16 < ties.count) prefetch(&cells[ties.first[k + 16].number]);
      const Cell& cell = cells[ties.first[k].number];
      const Index left = cell.length - ties.depth;
      std::uint64_t word = std::min<Index>(left, 8);
      for (Index b = 0; b < std::min<Index>(left, 7); ++b)
        word |= std::uint64_t(cell.text()[ties.depth + b]) << (56 - 8 * b);
      ties.first[k].key = word;
    }
    radix_sort(ties.first, ties.count, spare.data(), key);
    for_each_run(ties.first, ties.count, key, [&](Row* first, Index count) {
      if (count > 1 && first->key % 256 == 8) pending.push_back({first, count, ties.depth + 7});
    });
  }
  for (Index k = 0; k < size; ++k) order[k] = rows[k].number;
}

}  // namespace robustge
