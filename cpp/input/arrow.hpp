// A Polars column of text or 64-bit integers, read in place through Arrow's C stream interface.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <deque>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/hashing.hpp"
#include "base/views.hpp"

namespace robustge {

// The interface fixes these three layouts.
struct ArrowSchema {
  const char *format, *name, *metadata;
  std::int64_t flags, n_children;
  ArrowSchema **children, *dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length, null_count, offset, n_buffers, n_children;
  const void** buffers;
  ArrowArray **children, *dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

template <class Struct>
struct Owned : Struct {
  Owned() : Struct{} {}
  Owned(const Owned&) = delete;
  ~Owned() {
    if (this->release) this->release(this);
  }
};

// As in Arrow's string views, up to 12 bytes follow the length, padded with zeros. Of a longer text,
// 4 bytes do, and the tail is its address. An integer is a tail with length 0.
struct Cell {
  std::uint32_t length, prefix;
  std::uint64_t tail;

  bool is_long() const { return length > 12; }
  const unsigned char* text() const {
    using Bytes = const unsigned char*;
    return is_long() ? reinterpret_cast<Bytes>(tail) : reinterpret_cast<Bytes>(this) + sizeof(length);
  }

  bool operator==(const Cell& other) const {
    if (length != other.length || prefix != other.prefix) return false;
    return is_long() ? std::memcmp(text(), other.text(), length) == 0 : tail == other.tail;
  }

  std::uint64_t hash() const {
    std::uint64_t hash = (std::uint64_t(prefix) << 32 | length) * 0xff51afd7ed558ccd, word;
    hash ^= hash >> 32;
    if (!is_long()) return mixed(hash, tail);
    for (std::size_t at = 4; at < length; at += 8) {
      std::memcpy(&word, text() + std::min<std::size_t>(at, length - 8), 8);
      hash = mixed(hash, word);
    }
    return hash;
  }
};

class Column {
 public:
  explicit Column(ArrowArrayStream* stream) {
    const auto check = [](bool is_fine) {
      if (!is_fine) throw std::invalid_argument("expected string views or 64-bit integers, without nulls");
    };
    Owned<ArrowSchema> schema;
    check(stream->get_schema(stream, &schema) == 0);
    is_text_ = schema.format == std::string("vu");
    check(is_text_ || schema.format == std::string("l"));
    do check(stream->get_next(stream, &chunks_.emplace_back()) == 0 && chunks_.back().null_count <= 0);
    while (chunks_.back().release);
    chunks_.pop_back();
    for (const auto& chunk : chunks_) starts_.push_back(starts_.back() + chunk.length);
  }

  Index size() const { return starts_.back(); }

  void read(Index first, Index count, Cell* cells) const {
    Index c = std::upper_bound(starts_.begin(), starts_.end(), first) - starts_.begin() - 1;
    for (const Index last = first + count; first < last; ++c) {
      const ArrowArray& chunk = chunks_[c];
      for (const Index end = std::min(last, starts_[c + 1]), shift = chunk.offset - starts_[c]; first < end;
           ++first)
        *cells++ = cell(chunk.buffers, first + shift);
    }
  }

 private:
  Cell cell(const void* const* buffers, Index k) const {
    if (!is_text_) return {0, 0, static_cast<const std::uint64_t*>(buffers[1])[k]};
    Cell cell;
    std::memcpy(&cell, static_cast<const char*>(buffers[1]) + k * sizeof(Cell), sizeof(Cell));
    if (cell.is_long()) {
      std::uint32_t buffer_and_offset[2];
      std::memcpy(buffer_and_offset, &cell.tail, sizeof(cell.tail));
      cell.tail = reinterpret_cast<std::uintptr_t>(buffers[2 + buffer_and_offset[0]]) + buffer_and_offset[1];
    }
    return cell;
  }

  bool is_text_;
  std::deque<Owned<ArrowArray>> chunks_;
  std::vector<Index> starts_{0};
};

}  // namespace robustge
