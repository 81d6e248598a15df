// Usage: mpi_thread_level_tests single|funneled
// A transform starts threads if, and only if, the program has told MPI that it may have some. It
// has its own main, since a process initialises MPI only once.

#include <complex>
#include <cstdio>
#include <filesystem>
#include <string_view>
#include <vector>

#include <tilefft/mpi.hpp>

namespace {

auto thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

}  // namespace

int main(int argc, char** argv) {
  using namespace tilefft;
  const bool wants_threads = argc > 1 && std::string_view(argv[1]) == "funneled";
  int level = 0;
  MPI_Init_thread(&argc, &argv, wants_threads ? MPI_THREAD_FUNNELED : MPI_THREAD_SINGLE, &level);
  const bool may_start_threads = level >= MPI_THREAD_FUNNELED;
  const auto before = thread_count();

  const std::vector<std::size_t> lengths{64, 64, 64};
  const mpi::box all = mpi::slab(lengths, 0, 1);
  mpi::descriptor<float, domain::complex> desc(lengths, MPI_COMM_SELF, all, all);
  desc.max_threads = 3;
  mpi::plan plan = desc.commit(queue(cpu_device()));
  std::vector<std::complex<float>> in(all.count(), 1), out(all.count());
  plan.compute_forward(in, out);

  const auto started = thread_count() - before;
  const std::string account = plan.explain();
  MPI_Finalize();
  std::printf("%td threads were started. The sum is %g.\n%s", started, out[0].real(),
              account.c_str());
  const bool names_the_level = account.find("MPI_THREAD_FUNNELED") != std::string::npos;
  const bool is_right = (started > 0) == may_start_threads &&
                        names_the_level != may_start_threads &&
                        out[0] == static_cast<float>(all.count());
  return is_right ? 0 : 1;
}
