// Solves Poisson's equation, laplacian(u) = f, on a grid whose walls let nothing through.
//
// With those walls, the cosines of the DCT-II are the eigenvectors of the five-point Laplacian:
// cosine k on an axis of n cells has the eigenvalue -4 sin^2(pi k / 2n). So the solution is a DCT,
// a division by the eigenvalues, and the inverse DCT. The division is fused into the first store.
// Usage: example-poisson [DEVICE]

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

#include <tilefft/tilefft.hpp>

namespace tf = tilefft;

namespace {

constexpr int rows = 90, columns = 125;

/// A cell beyond a wall mirrors the one inside it.
double laplacian(const std::vector<double>& u, int y, int x) {
  const auto at = [&](int row, int column) {
    return u[std::clamp(row, 0, rows - 1) * columns + std::clamp(column, 0, columns - 1)];
  };
  return at(y - 1, x) + at(y + 1, x) + at(y, x - 1) + at(y, x + 1) - 4 * at(y, x);
}

}  // namespace

int main(int argc, char** argv) try {
  const tf::queue queue(argc > 1 ? tf::find_device(argv[1]) : tf::best_device());

  // A source and a sink. They must cancel, since nothing can leave.
  std::vector<double> f(rows * columns);
  f[20 * columns + 30] = 1;
  f[70 * columns + 100] = -1;

  tf::descriptor<double, tf::domain::trigonometric> desc({rows, columns});
  desc.kinds = {tf::trigonometric_kind::dct2};
  desc.orthonormal = true;
  desc.placement = tf::placement::in_place;
  desc.forward_store = tf::make_callback<double>([](auto coefficient, auto at) {
    const auto down = tf::sin(std::numbers::pi / (2 * rows) * at.index(0));
    const auto across = tf::sin(std::numbers::pi / (2 * columns) * at.index(1));
    const auto eigenvalue = -4 * (down * down + across * across);
    // Any constant may be added to u. Choose the one that gives it a mean of 0.
    return tf::select(eigenvalue == 0, 0, coefficient / eigenvalue);
  });
  const tf::plan plan = desc.commit(queue);

  tf::buffer<double> field(queue, f);
  plan.compute_forward(field);
  plan.compute_backward(field);

  const std::vector<double> u = field.to_host();
  double squares = 0;
  for (int i = 0; i < rows * columns; ++i) {
    squares += std::pow(laplacian(u, i / columns, i % columns) - f[i], 2);
  }
  std::printf("The residual of the equation has a norm of %.1e.\n", std::sqrt(squares));
  return std::sqrt(squares) < 1e-12 ? 0 : 1;
} catch (const tf::error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
