// One sum of an objective, Σ mass · loss(t), evaluated on runs of pairs whose scores s are known.
// The traversals supply the runs; they know neither the loss nor the weight model.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include "objective/losses.hpp"

namespace robustge {

constexpr int kMaxKnots = 8;

struct Sums {
  double value = 0;
  std::array<double, kMaxKnots> slope_gradient{}, offset_gradient{};

  void add(const Sums& other, double share) {
    value += share * other.value;
    for (int k = 0; k < kMaxKnots; ++k) {
      slope_gradient[k] += share * other.slope_gradient[k];
      offset_gradient[k] += share * other.offset_gradient[k];
    }
  }
};

inline Sums total(const std::vector<Sums>& parts, double share = 1) {
  Sums sums;
  for (const Sums& part : parts) sums.add(part, share);
  return sums;
}

template <class T>
struct Run {
  Index count;
  const T* scores;
  const T* weights;
  const T* masses;  // Null stands for ones.
  T* gradient;      // The derivative in each score is added here.
};

template <class T>
using Term = std::function<void(const Run<T>&, Sums&)>;

template <class T>
struct Line {
  Pack<T> slope, offset;
};

// φ and b at u = 0, 1, 2, ...
template <class T>
struct Knots {
  int count;
  const T *slopes, *offsets;
};

// t = w s.
template <class T>
struct LinearWeights {
  explicit LinearWeights(const Knots<T>&) {}
  ROBUSTGE_INLINE Line<T> line(const Pack<T>& w) { return {w, T(0)}; }
  ROBUSTGE_INLINE void backward(const Pack<T>&, const Pack<T>&) {}
  void report(Sums&) const {}
};

// t = φ(u) s + b(u), piecewise linear between the knots.
template <class T>
struct KnotWeights {
  const Knots<T>& knots;
  Pack<T> shares[kMaxKnots];
  Packet<T> slope_gradient[kMaxKnots]{}, offset_gradient[kMaxKnots]{};

  explicit KnotWeights(const Knots<T>& knots) : knots(knots) {}

  ROBUSTGE_INLINE Line<T> line(const Pack<T>& u) {
    Line<T> line{T(0), T(0)};
    for (int k = 0; k < knots.count; ++k) {
      shares[k] = max(T(1) - abs(u - T(k)), T(0));
      line = {fma(shares[k], knots.slopes[k], line.slope), fma(shares[k], knots.offsets[k], line.offset)};
    }
    return line;
  }
  ROBUSTGE_INLINE void backward(const Pack<T>& s, const Pack<T>& dt) {
    for (int k = 0; k < knots.count; ++k) {
      const Pack<T> part = shares[k] * dt;
      slope_gradient[k] = simd::add(slope_gradient[k], (part * s).folded());
      offset_gradient[k] = simd::add(offset_gradient[k], part.folded());
    }
  }
  void report(Sums& sums) const {
    for (int k = 0; k < knots.count; ++k) {
      sums.slope_gradient[k] += simd::sum(slope_gradient[k]);
      sums.offset_gradient[k] += simd::sum(offset_gradient[k]);
    }
  }
};

template <bool Observed, class Weights, class T, class Loss>
struct PackedTerm {
  static constexpr Index kSize = Pack<T>::kSize;
  Loss loss;
  Knots<T> knots;
  T scale;

  void operator()(const Run<T>& run, Sums& sums) const {
    const Index rest = run.count % kSize, whole = run.count - rest;
    whole_packs(run, sums);
    if (rest == 0) return;
    // The last pairs are padded with pairs of no mass.
    T scores[kSize]{}, weights[kSize]{}, masses[kSize]{}, gradient[kSize]{};
    for (Index e = 0; e < rest; ++e) {
      scores[e] = run.scores[whole + e];
      weights[e] = run.weights[whole + e];
      masses[e] = run.masses ? run.masses[whole + e] : 1;
    }
    whole_packs({kSize, scores, weights, masses, gradient}, sums);
    for (Index e = 0; e < rest; ++e) run.gradient[whole + e] += gradient[e];
  }

  // By reference: copying a run that was just written stalls until the last one's arithmetic is done.
  EIGEN_DONT_INLINE void whole_packs(const Run<T>& run, Sums& sums) const {
    Weights model(knots);
    Packet<T> value = simd::splat<T>(0);
    for (Index e = 0; e + kSize <= run.count; e += kSize) {
      const auto s = Pack<T>::load(run.scores + e);
      const Line<T> line = model.line(Pack<T>::load(run.weights + e));
      const Pack<T> t = fma(line.slope, s, line.offset);
      const PairLoss<T> pair = Observed ? loss.observed(t) : loss.background(t);
      const Pack<T> mass = run.masses ? Pack<T>::load(run.masses + e) * scale : scale;
      const Pack<T> dt = mass * pair.slope;
      value = simd::add(value, (mass * pair.value).folded());
      fma(dt, line.slope, Pack<T>::load(run.gradient + e)).store(run.gradient + e);
      model.backward(s, dt);
    }
    sums.value += simd::sum(value);
    model.report(sums);
  }
};

// With no knots, t = w s.
template <bool Observed, class T, class Loss>
Term<T> make_term(Loss loss, Knots<T> knots, T scale) {
  if (knots.count) return PackedTerm<Observed, KnotWeights<T>, T, Loss>{loss, knots, scale};
  return PackedTerm<Observed, LinearWeights<T>, T, Loss>{loss, knots, scale};
}

}  // namespace robustge
