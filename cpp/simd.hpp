// Arithmetic on Eigen's SIMD packets, spelled like arithmetic on scalars.
#pragma once

#include <limits>

#include "views.hpp"

#define ROBUSTGE_INLINE EIGEN_ALWAYS_INLINE

namespace robustge {

namespace simd = Eigen::internal;

template <class T>
using Packet = typename simd::packet_traits<T>::type;
template <class T>
constexpr Index kLanes = simd::packet_traits<T>::size;

// GCC takes a function that only prefetches, such as Eigen's, for one with no effect and drops its calls.
ROBUSTGE_INLINE void prefetch(const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
  asm volatile("");
#else
  simd::prefetch(static_cast<const float*>(address));
#endif
}

template <class T>
ROBUSTGE_INLINE void prefetch_row(const T* row, Index width) {
  constexpr Index kLine = 64 / sizeof(T);
  for (Index k = 0; k < width; k += kLine) prefetch(row + k);
  // Rows of whole lines start on one, in the arrays that kernels.py allocates.
  if (width % kLine) prefetch(row + width - 1);
}

// Several packets in step: a loss is one long chain of dependent operations, and only
// interleaved chains fill the pipeline.
template <class T>
struct Pack {
  static constexpr int kPackets = 4;
  static constexpr Index kSize = kPackets * kLanes<T>;
  Packet<T> packets[kPackets];

  Pack() = default;
  ROBUSTGE_INLINE Pack(T value) {
    for (auto& packet : packets) packet = simd::pset1<Packet<T>>(value);
  }
  static ROBUSTGE_INLINE Pack load(const T* from) {
    Pack pack;
    for (int p = 0; p < kPackets; ++p) pack.packets[p] = simd::ploadu<Packet<T>>(from + p * kLanes<T>);
    return pack;
  }
  ROBUSTGE_INLINE void store(T* to) const {
    for (int p = 0; p < kPackets; ++p) simd::pstoreu(to + p * kLanes<T>, packets[p]);
  }
  ROBUSTGE_INLINE Packet<T> folded() const {
    Packet<T> total = packets[0];
    for (int p = 1; p < kPackets; ++p) total = simd::padd(total, packets[p]);
    return total;
  }

#define ROBUSTGE_LIFT(signature, expression)                           \
  friend ROBUSTGE_INLINE Pack signature {                              \
    Pack result;                                                       \
    for (int p = 0; p < kPackets; ++p) result.packets[p] = expression; \
    return result;                                                     \
  }
#define ROBUSTGE_BINARY(name, operation) \
  ROBUSTGE_LIFT(name(const Pack& a, const Pack& b), simd::operation(a.packets[p], b.packets[p]))
  ROBUSTGE_BINARY(operator+, padd)
  ROBUSTGE_BINARY(operator-, psub)
  ROBUSTGE_BINARY(operator*, pmul)
  ROBUSTGE_BINARY(operator/, pdiv)
  ROBUSTGE_BINARY(operator<, pcmp_lt)
  ROBUSTGE_BINARY(operator&, pand)
  ROBUSTGE_BINARY(min, pmin)
  ROBUSTGE_BINARY(max, pmax)
  ROBUSTGE_LIFT(operator-(const Pack & a), simd::pnegate(a.packets[p]))
  ROBUSTGE_LIFT(abs(const Pack& a), simd::pabs(a.packets[p]))
  ROBUSTGE_LIFT(fma(const Pack& a, const Pack& b, const Pack& c),
                simd::pmadd(a.packets[p], b.packets[p], c.packets[p]))
  ROBUSTGE_LIFT(select(const Pack& mask, const Pack& a, const Pack& b),
                simd::pselect(mask.packets[p], a.packets[p], b.packets[p]))
  ROBUSTGE_LIFT(low_bits_as_exponent(const Pack& a), shift_past_mantissa(a.packets[p]))
#undef ROBUSTGE_BINARY
#undef ROBUSTGE_LIFT

 private:
  static ROBUSTGE_INLINE Packet<T> shift_past_mantissa(const Packet<T>& a) {
    using Bits = typename simd::unpacket_traits<Packet<T>>::integer_packet;
    constexpr int kMantissaBits = std::numeric_limits<T>::digits - 1;
    return simd::preinterpret<Packet<T>>(
        simd::plogical_shift_left<kMantissaBits>(simd::preinterpret<Bits>(a)));
  }
};

}  // namespace robustge
