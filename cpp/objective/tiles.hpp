// A term over every pair of vertices, tile by tile, in O(n² K) time and O(n) space.
#pragma once

#include <thread>

#include "linalg/product.hpp"
#include "objective/term.hpp"

namespace robustge {

// Every pair's weight and mass. Zero strides give all pairs the same short row.
template <class T>
struct Layer {
  Strided<const T> weights, masses;
};

// Sums the layers over the pairs i < j, and adds the gradient to dF unless its data is null.
//
// A tile writes two blocks of dF. Round r holds the tiles whose block numbers sum to r modulo
// their count, so it touches each block once. A tile waits for its two blocks' earlier rounds,
// which fixes the order of every sum without a barrier.
template <class T>
Sums tile_pass(const Term<T>& term, const std::vector<Layer<T>>& layers, Strided<const T> F, Strided<T> dF,
               Index size, Workers workers) {
  using Buffer = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
  const Index n = F.rows, blocks = ceil_div(n, size);
  workers = workers.for_flops(n * (3.0 * F.cols + 40.0 * layers.size()) * n);
  const Buffer columns = Eigen::Map<const Buffer>(F.data, F.cols, n).transpose();
  const Strided<const T> Ft{columns.data(), F.cols, n, n};
  Buffer buffers(2 * size * size, workers.threads);
  std::vector<std::atomic<Index>> rounds_done(blocks);
  std::vector<Sums> parts(blocks);

  workers.run(blocks * blocks, [&](Index task, int thread) {
    const Index round = task / blocks, upper = task % blocks, lower = (round - upper + blocks) % blocks;
    if (lower < upper) return;
    const Index top = upper * size, height = std::min(size, n - top);
    const Index left = lower * size, width = std::min(size, n - left);
    const Strided<T> S{buffers.col(thread).data(), height, width, size};
    const Strided<T> G{S.data + size * size, height, width, size};

    Sums sums;
    multiply(F.row_block(top, height), Ft.block(0, left, F.cols, width), S, false);
    for (Index i = 0; i < height; ++i) {
      const Index skipped = upper == lower ? i + 1 : 0;
      const auto at = [&](const Strided<const T>& matrix, Index row) {
        return matrix.data ? matrix.block(top + row, left + skipped, 0, 0).data : nullptr;
      };
      std::fill_n(G.row(i), width, T(0));
      for (const Layer<T>& layer : layers) {
        if (i + 2 < height && skipped < width) prefetch_row(at(layer.weights, i + 2), width - skipped);
        term({width - skipped, S.row(i) + skipped, at(layer.weights, i), at(layer.masses, i),
              G.row(i) + skipped},
             sums);
      }
    }

    while (rounds_done[upper] < round || rounds_done[lower] < round) std::this_thread::yield();
    if (dF.data) {
      multiply(G.read_only(), F.row_block(left, width), dF.row_block(top, height), true);
      multiply(G.read_only().transposed(), F.row_block(top, height), dF.row_block(left, width), true);
    }
    parts[upper].add(sums, 1);
    rounds_done[upper] = round + 1;
    if (lower != upper) rounds_done[lower] = round + 1;
  });
  return total(parts);
}

}  // namespace robustge
