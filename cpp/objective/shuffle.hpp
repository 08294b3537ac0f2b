// Numbered shuffles. A number names the same shuffle on every platform and under every NumPy.
#pragma once

#include <cstdint>

#include "base/views.hpp"

namespace robustge {

// The SplitMix64 generator's next number, as a fraction in [0, 1).
inline double next_fraction(std::uint64_t& state) {
  std::uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return std::int64_t((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
}

// A uniform permutation of 0, ..., count - 1, by Fisher and Yates's method.
inline void permutation(std::uint64_t seed, Index count, std::int64_t* order) {
  for (Index i = 0; i < count; ++i) {
    order[i] = i;
    std::swap(order[i], order[Index(next_fraction(seed) * (i + 1))]);
  }
}

}  // namespace robustge
