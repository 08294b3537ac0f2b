// The only OpenMP region. Work is cut into tasks by its size alone, never by the thread count,
// so that results have the same bits on any number of threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "base/views.hpp"

namespace robustge {

struct Interrupted {};

struct Workers {
  int threads;
  bool (*interrupted)();  // Called on the caller's thread only.

  // Waking a thread costs more than a small job saves.
  Workers for_flops(double flops) const {
    constexpr double kFlopsPerThread = 2e6;
    return {int(std::clamp(flops / kFlopsPerThread, 1.0, double(threads))), interrupted};
  }

  // Calls body(task, thread) for each task. Tasks start in order, and a started task always finishes.
  template <class Body>
  void run(Index tasks, Body body) const {
    using Clock = std::chrono::steady_clock;
    constexpr auto kPollInterval = std::chrono::milliseconds(20);
    std::atomic<Index> next{0};
    std::atomic<bool> stopped{false};
    auto work = [&](int thread) {
      auto polled = Clock::now();
      for (Index task; !stopped && (task = next++) < tasks;) {
        body(task, thread);
        if (thread == 0 && Clock::now() - polled > kPollInterval) {
          stopped = interrupted();
          polled = Clock::now();
        }
      }
    };
#ifdef _OPENMP
    if (threads > 1 && tasks > 1) {
#pragma omp parallel num_threads(threads)
      work(omp_get_thread_num());
    } else
#endif
      work(0);
    if (stopped) throw Interrupted{};
  }

  // Calls body(first, count, thread) on consecutive ranges of `size` items.
  template <class Body>
  void run_ranges(Index items, Index size, Body body) const {
    run(ceil_div(items, size),
        [&](Index task, int thread) { body(task * size, std::min(size, items - task * size), thread); });
  }
};

inline int available_threads() {
#ifdef _OPENMP
  return omp_get_max_threads();
#else
  return 1;
#endif
}

}  // namespace robustge
