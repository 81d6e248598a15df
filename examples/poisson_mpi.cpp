// Solves Poisson's equation, laplacian(u) = f, in a periodic cube of side 2 pi, on any number of
// ranks, and compares the result with the exact solution.
//
// The wave exp(i k . x) has the Laplacian -|k|^2 times itself. So the solution is a transform, a
// division by -|k|^2, and the inverse transform. The division does not care where a bin is, so the
// spectrum stays transposed, which saves an exchange each way.
// Usage: mpirun -n RANKS example-poisson-mpi [DEVICE]

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdio>
#include <numbers>
#include <vector>

#include <tilefft/error.hpp>
#include <tilefft/mpi.hpp>

namespace tf = tilefft;

namespace {

constexpr std::array<std::size_t, 3> lengths{48, 45, 50};

/// Calls visit(index in memory, position in the grid) for each element of a box.
void for_each_element(const tf::mpi::box& box, const auto& visit) {
  const std::vector<std::int64_t> strides = box.strides();
  for (std::size_t i = 0; i < box.count(); ++i) {
    std::array<double, 3> position{};
    for (int axis = 0; axis < 3; ++axis) {
      position[axis] = static_cast<double>(box.start[axis] + i / strides[axis] % box.extents[axis]);
    }
    visit(i, position);
  }
}

/// u = exp(sin x + sin y + sin z) - its mean, and its Laplacian.
struct exact {
  explicit exact(const std::array<double, 3>& position) {
    double exponent = 0, factor = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double x = 2 * std::numbers::pi * position[axis] / static_cast<double>(lengths[axis]);
      exponent += std::sin(x);
      factor += std::cos(x) * std::cos(x) - std::sin(x);
    }
    constexpr double mean = 1.2660658777520084;  // Of exp(sin x): the Bessel function I0(1).
    u = std::exp(exponent) - mean * mean * mean;
    laplacian = factor * std::exp(exponent);
  }

  double u, laplacian;
};

/// Returns the largest error on this rank.
double solve(const tf::queue& queue, int rank, int ranks) {
  const std::vector<std::size_t> grid(lengths.begin(), lengths.end());
  const tf::mpi::box own = tf::mpi::pencil(grid, rank, ranks);
  tf::mpi::descriptor<double, tf::domain::real> desc(grid, MPI_COMM_WORLD, own);
  desc.transposed = true;
  desc.backward_scale = 1.0 / (lengths[0] * lengths[1] * lengths[2]);
  tf::mpi::plan plan = desc.commit(queue);

  std::vector<double> values(own.count());
  for_each_element(own, [&](std::size_t i, auto at) { values[i] = exact(at).laplacian; });
  tf::buffer<double> field(queue, values);
  tf::buffer<std::complex<double>> spectrum(queue, plan.backward_box().count());
  plan.compute_forward(field, spectrum);

  std::vector<std::complex<double>> bins = spectrum.to_host();
  for_each_element(plan.backward_box(), [&](std::size_t i, auto at) {
    double square = 0;
    for (int axis = 0; axis < 3; ++axis) {
      square += std::pow(std::min(at[axis], static_cast<double>(lengths[axis]) - at[axis]), 2);
    }
    bins[i] *= square > 0 ? -1 / square : 0;  // Bin 0 is the mean.
  });
  spectrum.write(bins);

  plan.compute_backward(spectrum, field);
  field.read(values);
  double worst = 0;
  for_each_element(own, [&](std::size_t i, auto at) {
    const double error = std::abs(values[i] - exact(at).u);
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  });
  return worst;
}

}  // namespace

int main(int argc, char** argv) try {
  int thread_level = 0;  // tilefft starts threads, but they never call MPI.
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  double error =
      solve(tf::queue(argc > 1 ? tf::find_device(argv[1]) : tf::best_device()), rank, ranks);
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) std::printf("On %d ranks, the largest error is %.1e.\n", ranks, error);
  MPI_Finalize();
  return error < 1e-12 ? 0 : 1;
} catch (const tf::error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  MPI_Abort(MPI_COMM_WORLD, 1);  // find_device may have failed on this rank alone.
  return 1;
}
