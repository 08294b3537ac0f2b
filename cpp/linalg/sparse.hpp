// Products along edges and between listed pairs of rows.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "linalg/product.hpp"
#include "linalg/rows.hpp"

namespace robustge {

// C = A · B.
template <class T, class I, class RowFinish = Finish<T>>
void sparse_product(Csr<T, I> A, Strided<const T> B, Strided<T> C, RowFinish finish, Workers workers) {
  constexpr Index kRun = 16;  // A run of wide rows stays in cache while its columns are swept.
  const RowChunks<T, I> chunks{A};
  const Index last = A.entries() - 1;
  workers.for_flops(8.0 * (A.entries() + A.rows) * B.cols).run(chunks.count(), [&](Index chunk, int) {
    with_width(B.cols, [&](auto width) {
      for (Index i = chunks.first_row(chunk), end_row = chunks.first_row(chunk + 1); i < end_row; ++i) {
        std::fill_n(C.row(i), Index(width), T(0));
        for (Index first = A.starts[i]; first < A.starts[i + 1]; first += kRun)
          add_rows(C.row(i), B.data, width, A.columns + first, A.values + first,
                   std::min<Index>(kRun, A.starts[i + 1] - first), [&](Index e) {
                     prefetch_row(B.row(A.columns[std::min(first + e + kPrefetchAhead, last)]), width);
                   });
        finish(C, i, 1);
      }
    });
  });
}

// Gathers picked = whole[rows], or scatters whole[rows] += picked for distinct rows.
template <class T, bool Scatter>
void move_rows(Strided<const T> from, Strided<T> to, const std::int64_t* rows, Workers workers) {
  const Index count = Scatter ? from.rows : to.rows, width = from.cols;
  workers.for_flops(16.0 * count * width).run_ranges(count, 2048, [&](Index first, Index length, int) {
    for (Index i = first; i < first + length; ++i) {
      const Index ahead = rows[std::min(i + kPrefetchAhead, count - 1)];
      prefetch_row<T>(Scatter ? to.row(ahead) : from.row(ahead), width);
      const T* source = from.row(Scatter ? i : rows[i]);
      T* target = to.row(Scatter ? rows[i] : i);
      for (Index k = 0; k < width; ++k) target[k] = Scatter ? target[k] + source[k] : source[k];
    }
  });
}

struct Pairs {
  const std::int64_t *left, *right;
  Index count;
};

// out[e] = <A[left[e]], B[right[e]]>.
template <class T>
void pair_dots(Strided<const T> A, Strided<const T> B, Pairs pairs, T* out, Workers workers) {
  workers.for_flops(16.0 * pairs.count * A.cols)
      .run_ranges(pairs.count, 4096, [&](Index first, Index count, int) {
        for (Index e = first; e < first + count; ++e) {
          const Index ahead = std::min(e + kPrefetchAhead, pairs.count - 1);
          prefetch_row(A.row(pairs.left[ahead]), A.cols);
          prefetch_row(B.row(pairs.right[ahead]), A.cols);
          out[e] = dot(A.row(pairs.left[e]), B.row(pairs.right[e]), A.cols);
        }
      });
}

// A stable counting sort: the items with key k end up in members[starts[k] .. starts[k + 1]).
template <class Key>
void group_by(Index items, Index keys, Key key, std::int64_t* starts, std::int64_t* members) {
  std::fill_n(starts, keys + 1, 0);
  for (Index item = 0; item < items; ++item) ++starts[key(item)];
  std::partial_sum(starts, starts + keys + 1, starts);
  for (Index item = items - 1; item >= 0; --item) members[--starts[key(item)]] = item;
}

// out[e] = <A[left[e]], A[right[e]]> for a square sparse A. The longer row is spread out once for
// all its pairs, so a pair costs only its shorter row and hubs stay cheap.
template <class T, class I>
void sparse_pair_dots(Csr<T, I> A, Pairs pairs, T* out, Workers workers) {
  const auto longer = [&](Index e) {
    return A.length(pairs.left[e]) < A.length(pairs.right[e]) ? pairs.right[e] : pairs.left[e];
  };
  std::vector<std::int64_t> starts(A.rows + 1), members(pairs.count);
  group_by(pairs.count, A.rows, longer, starts.data(), members.data());
  workers = workers.for_flops(200.0 * pairs.count);
  std::vector<T> buffers(A.rows * workers.threads);
  workers.run_ranges(A.rows, 256, [&](Index first, Index count, int thread) {
    T* spread = buffers.data() + thread * A.rows;
    for (Index i = first; i < first + count; ++i) {
      if (starts[i] == starts[i + 1]) continue;
      for (Index k = A.starts[i]; k < A.starts[i + 1]; ++k) spread[A.columns[k]] = A.values[k];
      for (Index member = starts[i]; member < starts[i + 1]; ++member) {
        const Index e = members[member], j = pairs.left[e] + pairs.right[e] - i;
        if (member + 4 < pairs.count) {
          const Index later = members[member + 4];
          const Index row = pairs.left[later] + pairs.right[later] - longer(later);
          prefetch_row(A.columns + A.starts[row], std::min<Index>(A.length(row), 32));
          prefetch_row(A.values + A.starts[row], std::min<Index>(A.length(row), 32));
        }
        T sum = 0;
        for (Index k = A.starts[j]; k < A.starts[j + 1]; ++k) sum += A.values[k] * spread[A.columns[k]];
        out[e] = sum;
      }
      for (Index k = A.starts[i]; k < A.starts[i + 1]; ++k) spread[A.columns[k]] = 0;
    }
  });
}

}  // namespace robustge
