#include "cpu/search/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "cpu/copy_node.hpp"
#include "cpu/long_pass.hpp"
#include "cpu/pass_node.hpp"
#include "cpu/real_bins.hpp"
#include "math/factor.hpp"
#include "support/message.hpp"

namespace tilefft::cpu {
namespace {

using passes = std::vector<planner::pass>;

class sequence final : public node {
 public:
  explicit sequence(std::vector<std::unique_ptr<node>> parts) : parts_(std::move(parts)) {}

  void run(worker& self, const call_memory& memory, const origin* piece) const override {
    for (const auto& part : parts_) part->run(self, memory, piece);
  }

  [[nodiscard]] std::size_t long_line_bytes() const override {
    std::size_t most = 0;
    for (const auto& part : parts_) most = std::max(most, part->long_line_bytes());
    return most;
  }

  [[nodiscard]] std::size_t table_bytes() const override {
    std::size_t sum = 0;
    for (const auto& part : parts_) sum += part->table_bytes();
    return sum;
  }

  [[nodiscard]] std::string explain(const std::string& indent) const override {
    std::string text;
    for (const auto& part : parts_) text += part->explain(indent);
    return text;
  }

 private:
  std::vector<std::unique_ptr<node>> parts_;
};

/// A cut of one dimension into pieces.
struct cut {
  int dimension;
  std::int64_t extent;
  std::int64_t piece;
  bool reuses_scratch = false;
  int threads = 1;
};

/// Runs `body` on each whole piece, and `rest` on what is left over, if anything is.
class loop final : public node {
 public:
  loop(const cut& pieces, std::unique_ptr<node> body, std::unique_ptr<node> rest)
      : cut_(pieces),
        whole_(pieces.extent / pieces.piece),
        body_(std::move(body)),
        rest_(std::move(rest)) {}

  void run(worker& self, const call_memory& memory, const origin* piece) const override {
    parallel_for(self, cut_.threads, whole_ + (rest_ ? 1 : 0), [&](worker& runner, std::int64_t i) {
      const origin here{piece, cut_.dimension, i * cut_.piece, cut_.reuses_scratch};
      (i < whole_ ? body_ : rest_)->run(runner, memory, &here);
    });
  }

  [[nodiscard]] std::size_t long_line_bytes() const override {
    return std::max(body_->long_line_bytes(), rest_ ? rest_->long_line_bytes() : 0);
  }

  [[nodiscard]] std::size_t table_bytes() const override {
    return body_->table_bytes() + (rest_ ? rest_->table_bytes() : 0);
  }

  [[nodiscard]] std::string explain(const std::string& indent) const override {
    return message(indent, "dimension ", cut_.dimension, ", ", cut_.piece, " of ", cut_.extent,
                   " at a time, on ", cut_.threads,
                   cut_.threads == 1 ? " thread:\n" : " threads:\n", body_->explain(indent + "  "));
  }

 private:
  cut cut_;
  std::int64_t whole_;
  std::unique_ptr<node> body_, rest_;
};

std::int64_t axis_step(const planner::pass& step) {
  return effective_stride(step.store, step.axes.front());
}

/// The size of the largest array that the passes work on.
double bytes_of(const passes& steps, scalar_type precision) {
  double most = 0;
  for (const planner::pass& step : steps) {
    auto bytes = static_cast<double>(size_of(precision) * (step.real ? 1 : 2));
    for (const std::int64_t extent : step.extents) bytes *= static_cast<double>(extent);
    most = std::max(most, bytes);
  }
  return most;
}

class scheduler {
 public:
  scheduler(const planner::program& program, const planner::shape& held, const host_limits& limits)
      : program_(program), held_(held), limits_(limits) {}

  [[nodiscard]] std::unique_ptr<node> schedule(const passes& steps, int threads, reuse data) const {
    for (int d = static_cast<int>(held_.size()) - 1; d >= program_.rank; --d) {
      const std::int64_t extent = steps.front().extents[d];
      if (extent > held_[d]) return make_loop(steps, {d, extent, held_[d], true}, threads, data);
    }
    if (steps.size() == 1) {
      if (std::optional<copy_plan> copy = plan_copy(steps.front(), threads)) {
        return make_copy_node(std::move(*copy));
      }
      host_limits limits = limits_;
      limits.threads = threads;
      const planner::array_role from = steps.front().load.role, to = steps.front().store.role;
      data.fresh_store = to == planner::array_role::output && from != to &&
                         !(program_.in_place && from == planner::array_role::input);
      pass_plan plan = plan_pass(steps.front(), data, program_.precision, limits);
      const auto make = plan.tiled ? make_long_pass : make_pass_node;
      return with_real_bins(make(std::move(plan), program_.precision, program_.rank),
                            steps.front());
    }
    if (const std::optional<cut> pieces = cache_cut(steps, threads)) {
      return make_loop(steps, *pieces, pieces->threads > 1 ? 1 : threads, data);
    }
    // The pass along the slowest axis sweeps all the data. Those before and after it need not.
    const auto slowest = std::max_element(
        steps.begin(), steps.end(), [](auto& a, auto& b) { return axis_step(a) < axis_step(b); });
    std::vector<std::unique_ptr<node>> parts;
    const double bytes = bytes_of(steps, program_.precision);
    std::size_t done = 0;
    for (const passes& part : {passes(steps.begin(), slowest), passes(slowest, slowest + 1),
                               passes(slowest + 1, steps.end())}) {
      if (part.empty()) continue;
      const bool first = done == 0, last = (done += part.size()) == steps.size();
      const int followers = static_cast<int>(steps.size() - done);
      parts.push_back(
          schedule(part, threads,
                   {first ? data.before : bytes, last ? data.after : bytes, false, followers}));
    }
    return std::make_unique<sequence>(std::move(parts));
  }

 private:
  [[nodiscard]] std::unique_ptr<node> make_loop(passes steps, const cut& pieces, int threads,
                                                const reuse& data) const {
    const auto body = [&](std::int64_t extent) -> std::unique_ptr<node> {
      for (planner::pass& step : steps) step.extents[pieces.dimension] = extent;
      return extent > 0 ? schedule(steps, threads, data) : nullptr;
    };
    std::unique_ptr<node> whole = body(pieces.piece);
    return std::make_unique<loop>(pieces, std::move(whole), body(pieces.extent % pieces.piece));
  }

  /// Cuts the slowest dimension, if none of the passes transforms it or a slower one.
  [[nodiscard]] std::optional<cut> cache_cut(const passes& steps, int threads) const {
    const planner::pass& last = steps.back();
    int slowest = last.axes.front();
    for (int d = 0; d < std::ssize(last.extents); ++d) {
      if (last.extents[d] > 1 &&
          effective_stride(last.store, d) > effective_stride(last.store, slowest))
        slowest = d;
    }
    if (!can_slice(program_, steps, slowest)) return std::nullopt;
    bool long_lines = false;
    for (const planner::pass& step : steps) {
      long_lines = long_lines || has_long_lines(step, program_.precision, limits_.caches);
    }
    const std::int64_t extent = last.extents[slowest];
    const double bytes = bytes_of(steps, program_.precision);
    const auto fitting =
        static_cast<std::int64_t>(static_cast<double>(limits_.caches.level_1_bytes) / 4 / bytes *
                                  static_cast<double>(extent));
    if (fitting >= extent) return std::nullopt;
    cut pieces{slowest, extent, std::max<std::int64_t>(fitting, 1)};
    // Threads take whole pieces if there are enough to share evenly; else they share each piece.
    const std::int64_t count = math::ceil_div(extent, pieces.piece);
    threads = useful_threads(threads, bytes / 4);
    const bool even = 4 * math::round_up(count, threads) <= 5 * count;
    const bool small = useful_threads(threads, bytes / 16 / static_cast<double>(count)) < threads;
    if (!long_lines && (even || small)) pieces.threads = threads;
    return pieces;
  }

  const planner::program& program_;
  const planner::shape& held_;
  const host_limits& limits_;
};

}  // namespace

std::unique_ptr<node> make_schedule(const planner::program& program, const planner::shape& held,
                                    const host_limits& limits) {
  const double bytes = bytes_of(program.passes, program.precision);
  return scheduler(program, held, limits).schedule(program.passes, limits.threads, {bytes, bytes});
}

}  // namespace tilefft::cpu
