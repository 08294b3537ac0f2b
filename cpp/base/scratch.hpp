// Working memory that is too large for the caches.
#pragma once

#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "base/views.hpp"

namespace robustge {

// An uninitialised array. Like NumPy, it asks for huge pages, which spare most page faults and TLB misses.
template <class T>
class Scratch {
 public:
  explicit Scratch(Index size) : items_(new T[size]) {
#ifdef MADV_HUGEPAGE
    constexpr std::size_t kHugePage = 1 << 21;
    void* start = items_.get();
    std::size_t bytes = size * sizeof(T);
    if (std::align(kHugePage, kHugePage, start, bytes)) madvise(start, bytes, MADV_HUGEPAGE);
#endif
  }

  T* data() const { return items_.get(); }
  T& operator[](Index k) const { return items_[k]; }

 private:
  std::unique_ptr<T[]> items_;
};

}  // namespace robustge
