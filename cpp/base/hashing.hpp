// A hash of 64-bit words.
#pragma once

#include <cstdint>

namespace robustge {

// Folds a word into a hash. For a given hash, no two words give the same result.
inline std::uint64_t mixed(std::uint64_t hash, std::uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
  return hash ^ hash >> 32;
}

}  // namespace robustge
