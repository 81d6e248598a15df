#include <iostream>
#include <memory>

#include "cli/command.hpp"
#include "cli/transform_options.hpp"

namespace tilefft::cli {
namespace {

struct plan_options : transform_options {
  bool source = false;
};

void show_plan(const plan_options& options) {
  const any_descriptor desc = options.descriptor();
  const device target = options.device.find();
  if (options.source && target.backend() == backend::cpu) {
    throw std::runtime_error("the CPU generates no source; give --device cuda or --device opencl");
  }
  const plan committed = desc.commit(queue(target), options.direction());
  std::cout << (options.source ? committed.kernel_source(options.direction())
                               : options.title(target) + committed.explain(options.direction()));
}

const command plan_command([](CLI::App& program) {
  const auto options = std::make_shared<plan_options>();
  CLI::App& sub = *program.add_subcommand(
      "plan", "Explain a transform's passes, radices, workspace and memory traffic");
  options->add_to(sub);
  sub.add_flag("--source", options->source, "Print the generated kernels instead");
  sub.callback([options] { show_plan(*options); });
});

}  // namespace
}  // namespace tilefft::cli
