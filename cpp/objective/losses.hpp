// A loss gives one pair's value and derivative at the logit t, for an observed pair and for a
// background (shuffled, or any) pair. docs/method.md has the notation.
#pragma once

#include "base/elementary.hpp"

namespace robustge {

template <class T>
struct PairLoss {
  Pack<T> value, slope;
};

// Eq. (1), for γ > 0: the excess (1 - h(t) / h(0)) / a, where h(t) = sigmoid((γ+1) t)^a.
// Dropping h(0) makes a pair with t = 0 free, and dividing by a keeps the limit γ → 0.
template <class T>
struct GammaLoss {
  T sharpness, a, minus_inverse_a;
  explicit GammaLoss(double gamma)
      : sharpness(gamma + 1), a(gamma / (gamma + 1)), minus_inverse_a(-(gamma + 1) / gamma) {}

  ROBUSTGE_INLINE PairLoss<T> observed(const Pack<T>& t) const { return excess(t, sharpness); }
  ROBUSTGE_INLINE PairLoss<T> background(const Pack<T>& t) const { return excess(t, -sharpness); }

 private:
  ROBUSTGE_INLINE PairLoss<T> excess(const Pack<T>& t, T dz_dt) const {
    const Pack<T> z = t * dz_dt;
    const auto tail = exponential(-abs(z));
    const Pack<T> sigmoid_of_minus_z = select(z < T(0), T(1), tail.exp) / (tail.exp + T(1));
    const Pack<T> log_twice_sigmoid = min(z, T(0)) - log1p_half(tail.expm1);
    const auto ratio = exponential(log_twice_sigmoid * a);
    return {ratio.expm1 * minus_inverse_a, ratio.exp * sigmoid_of_minus_z * -dz_dt};
  }
};

// The baselines' exp(t) follows its tangent from here on, so that one stray pair can't overflow a sum.
constexpr double kLargestExponent = 20;

template <class T>
ROBUSTGE_INLINE PairLoss<T> bounded_exponential(const Pack<T>& t) {
  const Pack<T> bounded = min(t, T(kLargestExponent)), power = exponential(bounded).exp;
  return {fma(power, t - bounded, power), power};
}

// β-GE, for β > 0 and μ = exp(t): -(μ^β - 1) / β per unit of weight, and μ^(1+β) / (1+β) per pair.
template <class T>
struct BetaLoss {
  T beta, highest;
  explicit BetaLoss(double beta) : beta(beta), highest(kLargestExponent / (1 + beta)) {}

  // Level above `highest`: a sampled background seldom holds the edge itself, and would not stop it there.
  ROBUSTGE_INLINE PairLoss<T> observed(const Pack<T>& t) const {
    const auto power = exponential(min(t, highest) * beta);
    return {power.expm1 * (-1 / beta), -power.exp & (t < highest)};
  }
  ROBUSTGE_INLINE PairLoss<T> background(const Pack<T>& t) const {
    const auto power = bounded_exponential(t * (1 + beta));
    return {power.value * (1 / (1 + beta)), power.slope};
  }
};

// ML-GE, the Poisson likelihood less log w!: -log μ per unit of weight, and μ per pair.
template <class T>
struct PoissonLoss {
  ROBUSTGE_INLINE PairLoss<T> observed(const Pack<T>& t) const { return {-t, T(-1)}; }
  ROBUSTGE_INLINE PairLoss<T> background(const Pack<T>& t) const { return bounded_exponential(t); }
};

}  // namespace robustge
