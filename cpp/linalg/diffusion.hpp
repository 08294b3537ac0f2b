// Moving vectors along edges, and rescaling them afterwards.
#pragma once

#include <cmath>

#include "linalg/sparse.hpp"

namespace robustge {

// C[i] = shares[i][0] · (A · B)[i] + shares[i][1] · B[i] + shares[i][2] · start[i], with start optional.
template <class T, class I>
void diffuse(Csr<T, I> A, Strided<const T> B, Strided<const T> shares, const T* start, Strided<T> C,
             Workers workers) {
  const auto blend = [&](Strided<T>, Index i, Index) {
    T* out = C.row(i);
    const T *own = B.row(i), *first = start ? start + i * B.cols : own;
    const T moved = shares.row(i)[0], kept = shares.row(i)[1], restarted = start ? shares.row(i)[2] : 0;
    for (Index k = 0; k < B.cols; ++k) out[k] = moved * out[k] + kept * own[k] + restarted * first[k];
  };
  sparse_product<T, I>(A, B, C, blend, workers);
}

// Subtracts the centre, if any, from each row and scales it to length 1, in place. Zero rows stay zero.
template <class T>
void unit_rows(Strided<T> A, const T* centre, Workers workers) {
  workers.for_flops(16.0 * A.rows * A.cols).run_ranges(A.rows, 1024, [&](Index first, Index count, int) {
    for (Index i = first; i < first + count; ++i) {
      T* row = A.row(i);
      if (centre && dot<T>(row, row, A.cols) > 0)
        for (Index k = 0; k < A.cols; ++k) row[k] -= centre[k];
      const T length = std::sqrt(dot<T>(row, row, A.cols)), scale = length > 0 ? 1 / length : 0;
      for (Index k = 0; k < A.cols; ++k) row[k] *= scale;
    }
  });
}

}  // namespace robustge
