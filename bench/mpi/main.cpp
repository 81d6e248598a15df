// Times distributed transforms beside FFTW's, or prints the planner's traffic for a job of any
// size.

#include <getopt.h>

#include <charconv>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "bench/wisdom_file.hpp"
#include "contest.hpp"

namespace tilefft::bench {
namespace {

constexpr const char* usage = R"(Usage: mpirun -n RANKS tilefft-bench-mpi [OPTION]... LENGTH...
Times the forward transform of a cube of each length, on one thread a rank, beside FFTW's.
  --double        in double, not float
  --real          real to complex, not complex to complex
  --rounds N      how often to time each; the default is 7
  --patient       plan FFTW with FFTW_PATIENT, not FFTW_MEASURE
  --wisdom FILE   keep FFTW's plans there, since they take minutes
  --model RANKS   run nothing, and print the planner's traffic for that many ranks
)";

struct options {
  bool is_double = false, is_real = false, is_patient = false, wants_help = false;
  int rounds = 7, model_ranks = 0;
  std::string wisdom;
  std::vector<int> lengths;
};

int parse_count(std::string_view text, const char* name) {
  constexpr int most = 1 << 16;
  int value = 0;
  const auto [end, status] = std::from_chars(text.begin(), text.end(), value);
  if (status != std::errc() || end != text.end() || value < 1 || value > most) {
    throw std::invalid_argument(std::string(name) + " is '" + std::string(text) +
                                "'; it must be a whole number from 1 to " + std::to_string(most));
  }
  return value;
}

options parse(int argc, char** argv) {
  const option known[]{
      {"double", no_argument, nullptr, 'd'},       {"real", no_argument, nullptr, 'r'},
      {"rounds", required_argument, nullptr, 'n'}, {"patient", no_argument, nullptr, 'p'},
      {"wisdom", required_argument, nullptr, 'w'}, {"model", required_argument, nullptr, 'm'},
      {"help", no_argument, nullptr, 'h'},         {}};
  options given;
  for (int key = 0; (key = getopt_long(argc, argv, "", known, nullptr)) != -1;) {
    switch (key) {
      case 'd': given.is_double = true; break;
      case 'r': given.is_real = true; break;
      case 'n': given.rounds = parse_count(optarg, "--rounds"); break;
      case 'p': given.is_patient = true; break;
      case 'w': given.wisdom = optarg; break;
      case 'm': given.model_ranks = parse_count(optarg, "--model"); break;
      case 'h': given.wants_help = true; break;
      default: throw std::invalid_argument("see --help");
    }
  }
  for (int i = optind; i < argc; ++i) given.lengths.push_back(parse_count(argv[i], "a length"));
  if (given.lengths.empty() && !given.wants_help)
    throw std::invalid_argument("give a length; see --help");
  return given;
}

void print_model(const options& given, std::size_t n) {
  const std::vector<std::size_t> lengths(3, n), bins{n, n, given.is_real ? n / 2 + 1 : n};
  mpi::any_descriptor fields(given.is_double ? scalar_type::float64 : scalar_type::float32,
                             given.is_real ? domain::real : domain::complex, lengths, MPI_COMM_NULL,
                             {});
  for (const bool slabs : {true, false}) {
    const auto boxes = [&](const std::vector<std::size_t>& grid) {
      std::vector<mpi::box> all(given.model_ranks);
      for (int rank = 0; rank < given.model_ranks; ++rank) {
        all[rank] = slabs ? mpi::slab(grid, rank, given.model_ranks)
                          : mpi::pencil(grid, rank, given.model_ranks);
      }
      return all;
    };
    for (const bool transposed : {true, false}) {
      fields.transposed = transposed;
      const std::string text =
          fields.explain(boxes(lengths), transposed ? std::vector<mpi::box>() : boxes(bins));
      std::printf("# A model: %s, %s\n%s\n", slabs ? "slabs" : "pencils",
                  transposed ? "transposed" : "natural", text.c_str());
    }
  }
}

/// False if the two libraries' results differ by more than their errors could.
template <class Scalar>
bool print_contest(const options& given, int n, bool transposed, bool prints) {
  const unsigned effort = given.is_patient ? FFTW_PATIENT : FFTW_MEASURE;
  const outcome result = run<Scalar>({n, given.is_real, transposed, effort, given.rounds});
  const bool agrees = result.difference <= 3 * std::sqrt(std::max(2.0, 3 * std::log2(n)));
  if (prints) {
    std::printf("%6d  %-10s  %10.1f  %8.1f  %5.2f  %.1f%s\n", n,
                transposed ? "transposed" : "natural", 1e3 * result.our_seconds,
                1e3 * result.fftw_seconds, result.fftw_seconds / result.our_seconds,
                result.difference, agrees ? "" : " WRONG");
    std::fflush(stdout);
  }
  return agrees;
}

template <class Scalar>
int run_contests(const options& given) {
  using api = fftw_api<Scalar>;
  fftw_mpi_init();
  fftwf_mpi_init();
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::optional<wisdom_file> wisdom;
  if (rank == 0 && !given.wisdom.empty()) {
    wisdom.emplace(given.wisdom, api::read_wisdom, api::write_wisdom);
  }
  api::share_wisdom(MPI_COMM_WORLD);
  if (rank == 0) {
    std::printf("%s %s on %d ranks, beside %s\n", given.is_real ? "real" : "complex",
                given.is_double ? "double" : "float", ranks, api::version);
    std::puts("length  output      tilefft ms   FFTW ms  ratio  difference / epsilon");
  }
  int status = 0;
  for (const int n : given.lengths) {
    for (const bool transposed : {true, false}) {
      if (!print_contest<Scalar>(given, n, transposed, rank == 0)) status = 1;
      api::gather_wisdom(MPI_COMM_WORLD);
      if (wisdom) wisdom->save();
    }
  }
  return status;
}

}  // namespace
}  // namespace tilefft::bench

int main(int argc, char** argv) try {
  using namespace tilefft::bench;
  const options given = parse(argc, argv);
  if (given.wants_help) {
    std::fputs(usage, stdout);
  } else if (given.model_ranks > 0) {
    for (const int n : given.lengths) print_model(given, n);
  } else {
    int thread_level = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &thread_level);
    const int status = given.is_double ? run_contests<double>(given) : run_contests<float>(given);
    MPI_Finalize();
    return status;
  }
  return 0;
} catch (const std::exception& failure) {
  // mpirun ends the other ranks when one exits with an error.
  std::fprintf(stderr, "tilefft-bench-mpi: %s\n", failure.what());
  return 2;
}
