#include "api/tuning.hpp"

#include <tilefft/error.hpp>

#include "gpu/tuning_file.hpp"
#include "gpu/schedule/schedule.hpp"
#include "gpu/tuner.hpp"
#include "plan/lower.hpp"
#include "support/log.hpp"
#include "support/message.hpp"

namespace tilefft {
namespace {

std::size_t bytes_of(const planner::operand& array) {
  return static_cast<std::size_t>(array.where.count()) * size_of(array.element);
}

}  // namespace

std::string tuning_file_path() { return detail::tuning_file::path(); }

std::string detail::tuning_name(const runtime::device& device) {
  return message(device.backend == backend::cuda ? "cuda " : "opencl ", device.name);
}

planner::program detail::tuned_program(const planner::problem& task, runtime::device& device,
                                       planning effort) {
  planner::program whole = lower(task);
  if (device.backend == backend::cpu || whole.passes.empty()) return whole;
  const std::string path = tuning_file::path();
  const std::string name = tuning_name(device);
  whole.name = name_of(task);

  // Only a commit that would write to the file fails for it.
  const auto with_file = [&](const auto& use) {
    try {
      if (!path.empty()) use();
    } catch (const error& cause) {
      const std::string text = message("cannot use the tuning file ", path, ": ", cause.what());
      if (effort == planning::measure) throw error(text);
      log_line("tune", text);
    }
  };
  with_file([&] {
    whole.recipe = tuning_file::find(tuning_file::read(path), name, whole.name).value_or("");
  });
  if (effort == planning::estimate) return whole;
  const std::optional<gpu::recipe> saved = gpu::from_text(whole.recipe);
  if (saved && make_schedule(whole, *saved, device.limits)) return whole;

  whole.recipe =
      to_text(gpu::fastest_recipe(whole, device, bytes_of(task.input), bytes_of(task.output)));
  if (!whole.recipe.empty())
    with_file([&] { tuning_file::add(path, name, whole.name, whole.recipe); });
  return whole;
}

}  // namespace tilefft
