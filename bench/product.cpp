// The hand-written dense product beside Eigen's, on one thread, in the shapes that a fit multiplies.
//   g++ -O3 -DNDEBUG -std=c++17 -march=native -Icpp -isystem cpp/vendor/eigen bench/product.cpp -o product
#include <chrono>
#include <cstdio>

#include "linalg/product.hpp"

using namespace robustge;
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class Call>
double gflops(double flops, Call call) {
  double best = 0;
  const int repeats = 1 + 2e8 / flops;
  for (int trial = 0; trial < 15; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    for (int k = 0; k < repeats; ++k) call();
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    best = std::max(best, repeats * flops / seconds.count() / 1e9);
  }
  return best;
}

void compare(const char* name, Index rows, Index depth, Index cols, bool transposed) {
  const Matrix A = transposed ? Matrix::Random(depth, rows) : Matrix::Random(rows, depth);
  const Matrix B = Matrix::Random(depth, cols);
  Matrix ours(rows, cols), theirs(rows, cols);
  const Strided<const float> stored{A.data(), A.rows(), A.cols(), A.cols()};
  const double flops = 2.0 * rows * depth * cols;
  const double our_rate = gflops(flops, [&] {
    multiply<float>(transposed ? stored.transposed() : stored, {B.data(), depth, cols, cols},
                    {ours.data(), rows, cols, cols}, false);
  });
  const double their_rate = gflops(flops, [&] {
    if (transposed)
      theirs.noalias() = A.transpose() * B;
    else
      theirs.noalias() = A * B;
  });
  if (!ours.isApprox(theirs, 1e-4f)) std::abort();
  std::printf("| %s | %td × %td × %td | %.0f | %.0f | %.2f |\n", name, rows, depth, cols, our_rate,
              their_rate, our_rate / their_rate);
}

int main() {
  std::puts("| GFLOP/s | shape | ours | Eigen | ours / Eigen |\n|---|---|---|---|---|");
  compare("a tile's scores", 192, 32, 192, false);
  compare("a tile's gradient", 192, 192, 32, true);
  compare("a layer of f", 144, 192, 32, false);
  compare("its gradient", 192, 512, 32, true);
  compare("the embedding's axes", 144, 800, 256, false);
  compare("a covariance", 384, 2048, 384, true);
}
