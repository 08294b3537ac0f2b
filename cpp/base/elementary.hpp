// The exponential and logarithm that the losses need. Eigen's cover every argument and give
// exp and expm1 separately; these share one range reduction and skip the special cases.
#pragma once

#include <array>

#include "base/simd.hpp"

namespace robustge {

template <class T, std::size_t N>
ROBUSTGE_INLINE Pack<T> polynomial(const Pack<T>& x, const std::array<T, N>& coefficients) {
  Pack<T> sum = coefficients[N - 1];
#pragma GCC unroll 16
  for (std::size_t k = N - 1; k > 0; --k) sum = fma(sum, x, coefficients[k - 1]);
  return sum;
}

// The first coefficients of a series, as many as the precision of T needs.
template <class T, int FloatTerms, int DoubleTerms, class Coefficient>
constexpr auto series(Coefficient coefficient) {
  std::array<T, sizeof(T) == 4 ? FloatTerms : DoubleTerms> terms{};
  for (std::size_t k = 0; k < terms.size(); ++k) terms[k] = T(coefficient(k));
  return terms;
}

constexpr double factorial(std::size_t k) { return k ? k * factorial(k - 1) : 1; }

template <class T>
struct Exponential {
  Pack<T> exp, expm1;
};

// With x = k log 2 + r, exp(x) = 2^k (1 + expm1(r)). Too large an x gives a result that is not finite.
template <class T>
ROBUSTGE_INLINE Exponential<T> exponential(const Pack<T>& x) {
  using Limits = std::numeric_limits<T>;
  constexpr double kLog2 = 0.6931471805599453;
  constexpr auto kExpm1OverR = series<T, 6, 13>([](auto k) { return 1 / factorial(k + 1); });
  // Adding this rounds to an integer and leaves the biased exponent of 2^k in the low bits.
  constexpr T kRounder = T(3ull << (Limits::digits - 2)) + (Limits::max_exponent - 1);
  // Below this the result is 0, well before products with it would be subnormal and slow.
  constexpr T kLowest = T((Limits::min_exponent + Limits::digits) * kLog2);

  const Pack<T> bounded = min(max(x, kLowest), T(Limits::max_exponent * kLog2));
  const Pack<T> rounded = fma(bounded, T(1 / kLog2), kRounder), k = rounded - kRounder;
  const Pack<T> r = fma(k, T(-kLog2), bounded);  // Errs by about as much as rounding x did.
  const Pack<T> power = low_bits_as_exponent(rounded) & (kLowest < x);
  const Pack<T> rest = r * polynomial(r, kExpm1OverR);
  return {fma(power, rest, power), fma(power, rest, power - T(1))};
}

// log(1 + m/2) for m in [-1, 0], as 2 atanh(m / (4 + m)).
template <class T>
ROBUSTGE_INLINE Pack<T> log1p_half(const Pack<T>& m) {
  constexpr auto kTwiceAtanhOverY = series<T, 7, 16>([](auto k) { return 2.0 / (2 * k + 1); });
  const Pack<T> y = m / (m + T(4));
  return y * polynomial(y * y, kTwiceAtanhOverY);
}

}  // namespace robustge
