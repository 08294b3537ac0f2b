// Numbers for a column's distinct values, in order of first appearance.
#pragma once

#include <utility>
#include <vector>

#include "base/parallel.hpp"
#include "base/scratch.hpp"
#include "base/simd.hpp"
#include "input/arrow.hpp"

namespace robustge {

// A hash table with linear probing. It outgrows the cache, so it takes cells by the batch, and each step
// prefetches for the next.
class CellNumbers {
 public:
  static constexpr Index kBatch = 256;
  static constexpr std::int32_t kUnknown = -1;

  CellNumbers() { std::fill_n(slots_.data(), capacity_, Slot{0, kUnknown}); }

  // Only the first cell with the same hash is compared, so a known cell may be reported as unknown.
  void find(const Cell* cells, Index count, std::int32_t* numbers) const {
    std::uint32_t hashes[kBatch];
    hash(cells, count, hashes);
    for (Index k = 0; k < count; ++k) {
      numbers[k] = probe(hashes[k], [](std::int32_t) { return true; }).number;
      prefetch(&known_[std::max(numbers[k], 0)]);
    }
    for (Index k = 0; k < count; ++k)
      if (cells[k].is_long() && numbers[k] != kUnknown) prefetch(known_[numbers[k]].text());
    for (Index k = 0; k < count; ++k)
      if (numbers[k] != kUnknown && !(known_[numbers[k]] == cells[k])) numbers[k] = kUnknown;
  }

  // Calls report(k, number) for each cell, after numbering it if it is new.
  template <class Report>
  void insert(const Cell* cells, Index count, Report report) {
    if (2 * (size_ + count) > capacity_) grow();
    std::uint32_t hashes[kBatch];
    hash(cells, count, hashes);
    for (Index k = 0; k < count; ++k) {
      Slot& slot = probe(hashes[k], [&](std::int32_t number) { return known_[number] == cells[k]; });
      if (slot.number == kUnknown) {
        slot = {hashes[k], std::int32_t(size_)};
        known_[size_++] = cells[k];
      }
      report(k, slot.number);
    }
  }

 private:
  struct Slot {
    std::uint32_t hash;
    std::int32_t number;
  };

  void hash(const Cell* cells, Index count, std::uint32_t* hashes) const {
    for (Index k = 0; k < count; ++k) {
      hashes[k] = std::uint32_t(cells[k].hash());
      prefetch(&slots_[hashes[k] & (capacity_ - 1)]);
    }
  }

  // The first slot that is empty, or that has this hash and a number that matches.
  template <class Matches>
  Slot& probe(std::uint32_t hash, Matches matches) const {
    for (Index place = hash;; ++place) {
      Slot& slot = slots_[place & (capacity_ - 1)];
      if (slot.number == kUnknown || (slot.hash == hash && matches(slot.number))) return slot;
    }
  }

  void grow() {
    const Index old_capacity = std::exchange(capacity_, 2 * capacity_);
    if (capacity_ > Index(1) << 32) throw std::length_error("more than 2^31 distinct ids");
    const auto old_slots = std::exchange(slots_, Scratch<Slot>(capacity_));
    std::fill_n(slots_.data(), capacity_, Slot{0, kUnknown});
    for (Index k = 0; k < old_capacity; ++k)
      if (const Slot slot = old_slots[k]; slot.number != kUnknown)
        probe(slot.hash, [](std::int32_t) { return false; }) = slot;
    const auto old_known = std::exchange(known_, Scratch<Cell>(capacity_ / 2));
    std::copy_n(old_known.data(), size_, known_.data());
  }

  Index size_ = 0, capacity_ = 4 * kBatch;
  Scratch<Slot> slots_{capacity_};
  Scratch<Cell> known_{capacity_ / 2};
};

// Writes each cell's number, and returns the row where each number first appears. In each round all threads
// look cells up, and then one inserts those that were not found: no locks, and one order.
inline std::vector<Index> number_cells(const Column& column, std::int32_t* numbers, Workers workers) {
  constexpr Index kRound = 1 << 17, kBatch = CellNumbers::kBatch, kTask = 16 * kBatch;
  struct alignas(64) Unknown {
    std::vector<Cell> cells;
    std::vector<Index> rows;
  };
  std::vector<Unknown> unknown(ceil_div(std::min(kRound, column.size()), kTask));
  std::vector<Index> first_rows;
  CellNumbers table;
  for (Index start = 0; start < column.size(); start += kRound) {
    const Index size = std::min(kRound, column.size() - start);
    workers.for_flops(100.0 * size).run_ranges(size, kTask, [&](Index first, Index length, int) {
      auto& [missed, rows] = unknown[first / kTask];
      Cell cells[kBatch];
      for (Index row = start + first, end = row + length; row < end; row += kBatch) {
        const Index count = std::min(kBatch, end - row);
        column.read(row, count, cells);
        table.find(cells, count, numbers + row);
        for (Index k = 0; k < count; ++k)
          if (numbers[row + k] == CellNumbers::kUnknown) missed.push_back(cells[k]), rows.push_back(row + k);
      }
    });
    for (Unknown& task : unknown) {
      for (Index first = 0, end = task.rows.size(); first < end; first += kBatch)
        table.insert(&task.cells[first], std::min(kBatch, end - first), [&](Index k, std::int32_t number) {
          numbers[task.rows[first + k]] = number;
          if (number == Index(first_rows.size())) first_rows.push_back(task.rows[first + k]);
        });
      task.cells.clear(), task.rows.clear();
    }
    if (workers.interrupted()) throw Interrupted{};  // A round is too short for `run` to poll.
  }
  return first_rows;
}

// numbers[k] = renamed[numbers[k]].
inline void renumber(std::int32_t* numbers, Index count, const std::int32_t* renamed, Workers workers) {
  workers.for_flops(16.0 * count).run_ranges(count, 1 << 16, [&](Index first, Index length, int) {
    for (Index k = first; k < first + length; ++k) numbers[k] = renamed[numbers[k]];
  });
}

}  // namespace robustge
