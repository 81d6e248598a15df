#pragma once

// One forward transform of a cube, by tilefft and by FFTW, on the same ranks, slabs and arrays.

#include <fftw3-mpi.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <memory>
#include <stdexcept>
#include <vector>

#include <tilefft/mpi.hpp>

namespace tilefft::bench {

struct contest {
  std::ptrdiff_t length;
  bool is_real, transposed;
  unsigned fftw_effort;
  int rounds;
};

struct outcome {
  /// The medians of the rounds, each of which lasts as long as its slowest rank.
  double our_seconds, fftw_seconds;
  /// The relative L2 difference of the two results, in units of the scalar's epsilon.
  double difference;
};

template <class Scalar>
struct fftw_api;

template <>
struct fftw_api<float> {
  using complex = fftwf_complex;
  static constexpr auto plan_complex = fftwf_mpi_plan_dft_3d;
  static constexpr auto plan_real = fftwf_mpi_plan_dft_r2c_3d;
  static constexpr auto execute = fftwf_execute;
  static constexpr auto destroy = fftwf_destroy_plan;
  static constexpr auto read_wisdom = fftwf_import_wisdom_from_string;
  static constexpr auto share_wisdom = fftwf_mpi_broadcast_wisdom;
  static constexpr auto gather_wisdom = fftwf_mpi_gather_wisdom;
  static constexpr auto write_wisdom = fftwf_export_wisdom_to_string;
  static constexpr const char* version = fftwf_version;
};

template <>
struct fftw_api<double> {
  using complex = fftw_complex;
  static constexpr auto plan_complex = fftw_mpi_plan_dft_3d;
  static constexpr auto plan_real = fftw_mpi_plan_dft_r2c_3d;
  static constexpr auto execute = fftw_execute;
  static constexpr auto destroy = fftw_destroy_plan;
  static constexpr auto read_wisdom = fftw_import_wisdom_from_string;
  static constexpr auto share_wisdom = fftw_mpi_broadcast_wisdom;
  static constexpr auto gather_wisdom = fftw_mpi_gather_wisdom;
  static constexpr auto write_wisdom = fftw_export_wisdom_to_string;
  static constexpr const char* version = fftw_version;
};

/// FFTW's slabs of the input and the output, and the complex elements that it wants in each array.
struct fftw_slabs {
  explicit fftw_slabs(const contest& rules) {
    const std::ptrdiff_t n = rules.length, bins = rules.is_real ? n / 2 + 1 : n;
    std::ptrdiff_t planes = 0, first_plane = 0, rows = 0, first_row = 0;
    count = fftw_mpi_local_size_3d_transposed(n, n, bins, MPI_COMM_WORLD, &planes, &first_plane,
                                              &rows, &first_row);
    const auto sizes = [](auto... values) {
      return std::vector{static_cast<std::size_t>(values)...};
    };
    input = {sizes(first_plane, 0, 0), sizes(planes, n, n)};
    output = rules.transposed ? mpi::box{sizes(0, first_row, 0), sizes(n, rows, bins), {1, 0, 2}}
                              : mpi::box{input.start, sizes(planes, n, bins)};
  }

  mpi::box input, output;
  std::size_t count;
};

/// Noise in rows of `width` scalars that lie `distance` apart, since FFTW pads real rows.
template <class Scalar>
void fill(Scalar* data, const mpi::box& slab, std::size_t width, std::size_t distance) {
  std::uint64_t state = slab.start[0] + 1;
  for (std::size_t row = 0; row < slab.extents[0] * slab.extents[1]; ++row) {
    for (std::size_t i = 0; i < width; ++i) {
      state = state * 6364136223846793005U + 1442695040888963407U;  // Knuth's generator.
      data[row * distance + i] =
          static_cast<Scalar>(static_cast<std::int32_t>(state >> 32)) * 0x1p-31F;
    }
  }
}

inline double seconds_of(const auto& work) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  work();
  double seconds = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

template <class Scalar>
double relative_difference(const std::vector<Scalar>& ours, const Scalar* theirs) {
  double squares[2]{};
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const double error = ours[i] - theirs[i];
    squares[0] += error * error;
    squares[1] += static_cast<double>(theirs[i]) * theirs[i];
  }
  MPI_Allreduce(MPI_IN_PLACE, squares, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return std::sqrt(squares[0] / squares[1]);
}

template <class Scalar>
outcome run(const contest& rules) {
  using api = fftw_api<Scalar>;
  const std::ptrdiff_t n = rules.length;
  const fftw_slabs slabs(rules);
  const queue cpu(cpu_device());
  const buffer<Scalar> input(cpu, 2 * slabs.count), output(cpu, 2 * slabs.count);
  auto* const in = static_cast<Scalar*>(input.native_handle());
  auto* const out = static_cast<Scalar*>(output.native_handle());

  const scalar_type precision = element_type_of<Scalar>().scalar;
  mpi::any_descriptor fields(precision, rules.is_real ? domain::real : domain::complex,
                             std::vector<std::size_t>(3, n), MPI_COMM_WORLD, slabs.input,
                             slabs.output);
  fields.max_threads = 1;
  mpi::plan ours = fields.commit(cpu);

  // FFTW may use its input as scratch, which tilefft may not.
  const unsigned flags =
      rules.fftw_effort | FFTW_DESTROY_INPUT | (rules.transposed ? FFTW_MPI_TRANSPOSED_OUT : 0);
  const auto complex = [](Scalar* data) { return reinterpret_cast<typename api::complex*>(data); };
  auto* const planned = rules.is_real
                            ? api::plan_real(n, n, n, in, complex(out), MPI_COMM_WORLD, flags)
                            : api::plan_complex(n, n, n, complex(in), complex(out), MPI_COMM_WORLD,
                                                FFTW_FORWARD, flags);
  if (planned == nullptr) throw std::runtime_error("FFTW has no plan for this transform");
  const std::shared_ptr<void> owner(planned, api::destroy);

  // The two take turns, so that a slow spell of the machine meets both. Round 0 is not timed.
  const std::size_t width = rules.is_real ? n : 2 * n;
  std::vector<double> our_times, fftw_times;
  double difference = 0;
  for (int round = 0; round <= rules.rounds; ++round) {
    fill(in, slabs.input, width, width);
    const double our_time = seconds_of([&] {
      ours.compute_forward({in, {precision, !rules.is_real}}, {out, {precision, true}});
    });
    const std::vector<Scalar> result(out, out + (round == 0 ? 2 * slabs.output.count() : 0));
    fill(in, slabs.input, width, rules.is_real ? 2 * (n / 2 + 1) : width);
    const double fftw_time = seconds_of([&] { api::execute(planned); });
    if (round == 0) {
      difference = relative_difference(result, out) / std::numeric_limits<Scalar>::epsilon();
    } else {
      our_times.push_back(our_time);
      fftw_times.push_back(fftw_time);
    }
  }
  return {median(our_times), median(fftw_times), difference};
}

}  // namespace tilefft::bench
