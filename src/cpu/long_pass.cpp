#include "cpu/long_pass.hpp"

#include <optional>

#include "cpu/block_walk.hpp"
#include "cpu/fft/long_line.hpp"

namespace tilefft::cpu {
namespace {

template <class T>
class long_pass final : public node {
 public:
  long_pass(pass_plan planned, int rank)
      : plan_(std::move(planned)),
        fft_(target_of<T>(plan_), plan_.how, plan_.task.direction, plan_.task.real, 1) {
    const kernels<T>& code = plan_.instructions->table<T>();
    const line_shape shape{rank, plan_.axis, plan_.across, plan_.how.n, false};
    if (plan_.stages_load) load_.emplace(code, plan_.step.load, true, shape);
    if (plan_.stages_store) store_.emplace(code, plan_.step.store, false, shape);
  }

  void run(worker& self, const call_memory& memory, const origin* piece) const override {
    block_walk walk(plan_, piece, 0);
    position first;
    for (std::int64_t line = 0; line < plan_.block_count; ++line, walk.advance()) {
      walk.find_position(first);
      const side_lines in{memory.array_of(plan_.step.load), walk.here().load, 1, first,
                          memory.arrays.load_arguments};
      const side_lines out{memory.array_of(plan_.step.store), walk.here().store, 1, first,
                           memory.arrays.store_arguments};
      line_end<T> to = end_of(out, false);
      to.scale = static_cast<T>(plan_.task.scale);
      to.direct.stream = plan_.streams && is_on_cache_line(to.direct.data);
      fft_.run(self, end_of(in, true), to, reinterpret_cast<T*>(memory.long_line));
    }
  }

  [[nodiscard]] std::size_t long_line_bytes() const override {
    return fft_.scratch_size() * sizeof(T);
  }

  [[nodiscard]] std::size_t table_bytes() const override {
    const auto of = [](const auto& part) { return part ? part->table_bytes() : 0; };
    return fft_.table_bytes() + of(load_) + of(store_);
  }

  [[nodiscard]] std::string explain(const std::string& indent) const override {
    return indent + to_string(plan_) + "\n";
  }

 private:
  [[nodiscard]] line_end<T> end_of(const side_lines& memory, bool load) const {
    if (const auto& staging = load ? load_ : store_) return {{}, &*staging, &memory};
    const std::int64_t width = plan_.is_real(load) ? 1 : 2;
    return {direct_lines<T>(plan_, load)
                .at(static_cast<T*>(memory.array.first) + memory.offset * width)};
  }

  pass_plan plan_;
  long_line<T> fft_;
  std::optional<stage<T>> load_, store_;
};

}  // namespace

std::unique_ptr<node> make_long_pass(pass_plan plan, scalar_type precision, int rank) {
  if (precision == scalar_type::float32) {
    return std::make_unique<long_pass<float>>(std::move(plan), rank);
  }
  return std::make_unique<long_pass<double>>(std::move(plan), rank);
}

}  // namespace tilefft::cpu
