// Runs the benchmark's machinery on peers that each have one fault, and fails unless every fault
// is found and the run goes on. It has its own main, since a crash restarts the program.

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "bench/runner.hpp"

namespace {

using namespace tilefft::bench;
using state = enum outcome::state;

/// tilefft, and then `spoil` on the scalars of its output.
class spoiled final : public planned {
 public:
  using damage = void (*)(std::span<float> output);

  spoiled(std::unique_ptr<planned> right, std::size_t scalars, damage spoil)
      : right_(std::move(right)), scalars_(scalars), spoil_(spoil) {}

  void run(const device_array& in, const device_array& out) override {
    right_->run(in, out);
    spoil_({static_cast<float*>(out.handle()), scalars_});
  }

 private:
  std::unique_ptr<planned> right_;
  std::size_t scalars_;
  damage spoil_;
};

class idle final : public planned {
  void run(const device_array& /*in*/, const device_array& /*out*/) override {}
};

}  // namespace

int main(int /*count*/, char** arguments) {
  const auto host = make_cpu_platform({});
  const contender ours = tilefft_contender(host->queue);
  const auto after_ours = [&](const workload& work, spoiled::damage spoil) {
    return std::make_unique<spoiled>(ours.plan(work), work.output().bytes() / sizeof(float), spoil);
  };

  // The family names the fault.
  contender peer = ours;
  peer.plan = [&](const workload& work) -> std::unique_ptr<planned> {
    if (work.family == "throws") throw std::runtime_error("no such length");
    if (work.family == "aborts") std::abort();
    if (work.family == "crashes") return after_ours(work, [](auto) { std::raise(SIGSEGV); });
    while (work.family == "hangs") pause();
    if (work.family == "idle") return std::make_unique<idle>();
    if (work.family == "one") return after_ours(work, [](auto y) { y[y.size() / 3] += 0.1F; });
    if (work.family == "last") return after_ours(work, [](auto y) { y.back() += 1; });
    if (work.family == "swap") return after_ours(work, [](auto y) { std::swap(y[66], y[68]); });
    return ours.plan(work);
  };
  const std::vector<std::pair<const char*, state>> faults{
      {"throws", state::failed},  {"aborts", state::failed}, {"none", state::passed},
      {"crashes", state::failed}, {"idle", state::wrong},    {"one", state::wrong},
      {"last", state::wrong},     {"swap", state::wrong},    {"none", state::passed}};
  std::vector<workload> cases;
  for (const kind each : {kind::c2c, kind::col}) {
    for (const auto& fault : faults) {
      cases.push_back({fault.first, tilefft::scalar_type::float32, each, {64}, 0, 1000});
    }
  }

  cases.push_back({"hangs", tilefft::scalar_type::float32, kind::c2c, {64}, 0, 1000});

  const std::string first_read = read_once(
      "TEXT", [] { return std::getenv("TILEFFT_BENCH_JOURNAL") == nullptr ? "first" : "again"; });
  const journal results(cases.size(), arguments);
  const auto run_first = [&](std::size_t count) {
    run_cases(*host, std::array{ours, peer}, std::span(cases).first(count), results.records(),
              {.rounds = 1, .jobs = 2},
              [](std::size_t /*index*/, const std::string& /*account*/) {});
  };
  // Only the last case has a limit, so that a busy machine cannot fail the others.
  run_first(cases.size() - 1);
  limit_attempts_to(
      std::chrono::seconds(results.records().back().outcomes[1].state == state::failed ? 600 : 2));
  run_first(cases.size());

  int mistakes = 0;
  if (!results.is_resumed() || first_read != "first") {
    std::printf("The input was read again after a restart\n");
    ++mistakes;
  }
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto& outcomes = results.records()[i].outcomes;
    if (outcomes[0].passed() && outcomes[0].microseconds > 0 &&
        outcomes[1].state ==
            (cases[i].family == "hangs" ? state::failed : faults[i % faults.size()].second)) {
      continue;
    }
    std::printf("Misjudged: %s, %s\n", cases[i].family.c_str(), cases[i].title().c_str());
    ++mistakes;
  }
  return mistakes;
}
