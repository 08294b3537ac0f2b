// SIMD arithmetic. Eigen's packet functions are not part of its public interface, so only this file names
// them.
#pragma once

#include <limits>

#include "base/views.hpp"

#define ROBUSTGE_INLINE EIGEN_ALWAYS_INLINE

namespace robustge {

template <class T>
using Packet = typename Eigen::internal::packet_traits<T>::type;
template <class T>
constexpr Index kLanes = Eigen::internal::packet_traits<T>::size;

namespace simd {

template <class T>
ROBUSTGE_INLINE Packet<T> splat(T value) {
  return Eigen::internal::pset1<Packet<T>>(value);
}

template <class T>
ROBUSTGE_INLINE Packet<T> load(const T* from) {
  return Eigen::internal::ploadu<Packet<T>>(from);
}

// The first `count` numbers, then zeros.
template <class T>
ROBUSTGE_INLINE Packet<T> load_first(const T* from, Index count) {
  using namespace Eigen::internal;
  return pand(ploaduSegment<Packet<T>>(from, 0, count), pcmp_lt(plset<Packet<T>>(0), splat(T(count))));
}

template <class T>
ROBUSTGE_INLINE void store(T* to, const Packet<T>& a) {
  Eigen::internal::pstoreu(to, a);
}

template <class T>
ROBUSTGE_INLINE void store_first(T* to, const Packet<T>& a, Index count) {
  Eigen::internal::pstoreuSegment(to, a, 0, count);
}

template <class P>
ROBUSTGE_INLINE P add(const P& a, const P& b) {
  return Eigen::internal::padd(a, b);
}

template <class P>
ROBUSTGE_INLINE P fma(const P& a, const P& b, const P& c) {
  return Eigen::internal::pmadd(a, b, c);
}

template <class P>
ROBUSTGE_INLINE auto sum(const P& a) {
  return Eigen::internal::predux(a);
}

}  // namespace simd

// GCC takes a function that only prefetches, such as Eigen's, for one with no effect and drops its calls.
ROBUSTGE_INLINE void prefetch(const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
  asm volatile("");
#else
  Eigen::internal::prefetch(static_cast<const float*>(address));
#endif
}

template <class T>
ROBUSTGE_INLINE void prefetch_row(const T* row, Index width) {
  constexpr Index kLine = 64 / sizeof(T);
  for (Index k = 0; k < width; k += kLine) prefetch(row + k);
  // Rows of whole lines start on one, in the arrays that kernels.py allocates.
  if (width % kLine) prefetch(row + width - 1);
}

// Several packets in step, spelled like a scalar: a loss is one long chain of dependent operations, and only
// interleaved chains fill the pipeline.
template <class T>
struct Pack {
  static constexpr int kPackets = 4;
  static constexpr Index kSize = kPackets * kLanes<T>;
  Packet<T> packets[kPackets];

  Pack() = default;
  ROBUSTGE_INLINE Pack(T value) {
    for (auto& packet : packets) packet = simd::splat(value);
  }
  static ROBUSTGE_INLINE Pack load(const T* from) {
    Pack pack;
    for (int p = 0; p < kPackets; ++p) pack.packets[p] = simd::load(from + p * kLanes<T>);
    return pack;
  }
  ROBUSTGE_INLINE void store(T* to) const {
    for (int p = 0; p < kPackets; ++p) simd::store(to + p * kLanes<T>, packets[p]);
  }
  ROBUSTGE_INLINE Packet<T> folded() const {
    Packet<T> total = packets[0];
    for (int p = 1; p < kPackets; ++p) total = simd::add(total, packets[p]);
    return total;
  }

#define ROBUSTGE_LIFT(signature, expression)                           \
  friend ROBUSTGE_INLINE Pack signature {                              \
    Pack result;                                                       \
    for (int p = 0; p < kPackets; ++p) result.packets[p] = expression; \
    return result;                                                     \
  }
#define ROBUSTGE_BINARY(name, operation) \
  ROBUSTGE_LIFT(name(const Pack& a, const Pack& b), Eigen::internal::operation(a.packets[p], b.packets[p]))
  ROBUSTGE_BINARY(operator+, padd)
  ROBUSTGE_BINARY(operator-, psub)
  ROBUSTGE_BINARY(operator*, pmul)
  ROBUSTGE_BINARY(operator/, pdiv)
  ROBUSTGE_BINARY(operator<, pcmp_lt)
  ROBUSTGE_BINARY(operator&, pand)
  ROBUSTGE_BINARY(min, pmin)
  ROBUSTGE_BINARY(max, pmax)
  ROBUSTGE_LIFT(operator-(const Pack & a), Eigen::internal::pnegate(a.packets[p]))
  ROBUSTGE_LIFT(abs(const Pack& a), Eigen::internal::pabs(a.packets[p]))
  ROBUSTGE_LIFT(fma(const Pack& a, const Pack& b, const Pack& c),
                Eigen::internal::pmadd(a.packets[p], b.packets[p], c.packets[p]))
  ROBUSTGE_LIFT(select(const Pack& mask, const Pack& a, const Pack& b),
                Eigen::internal::pselect(mask.packets[p], a.packets[p], b.packets[p]))
  ROBUSTGE_LIFT(low_bits_as_exponent(const Pack& a), shift_past_mantissa(a.packets[p]))
#undef ROBUSTGE_BINARY
#undef ROBUSTGE_LIFT

 private:
  static ROBUSTGE_INLINE Packet<T> shift_past_mantissa(const Packet<T>& a) {
    using Bits = typename Eigen::internal::unpacket_traits<Packet<T>>::integer_packet;
    constexpr int kMantissaBits = std::numeric_limits<T>::digits - 1;
    return Eigen::internal::preinterpret<Packet<T>>(
        Eigen::internal::plogical_shift_left<kMantissaBits>(Eigen::internal::preinterpret<Bits>(a)));
  }
};

}  // namespace robustge
