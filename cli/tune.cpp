#include <iostream>
#include <memory>

#include "cli/command.hpp"
#include "cli/transform_options.hpp"

namespace tilefft::cli {
namespace {

void tune(const transform_options& options) {
  const device target = options.device.find();
  if (target.backend() == backend::cpu) {
    throw std::runtime_error("the CPU has nothing to tune; give --device cuda or --device opencl");
  }
  const std::string file = tuning_file_path();
  if (file.empty())
    throw std::runtime_error("there is nowhere to save a tuning; set TILEFFT_TUNINGS to a file");
  any_descriptor desc = options.descriptor();
  desc.planning = planning::measure;
  const std::string plan =
      desc.commit(queue(target), options.direction()).explain(options.direction());
  std::cout << options.title(target) << plan << "The tuning is in " << file << '\n';
}

const command tune_command([](CLI::App& program) {
  const auto options = std::make_shared<transform_options>();
  CLI::App& sub = *program.add_subcommand(
      "tune", "Time a transform's best plans on a GPU, and save the fastest for later commits");
  options->add_to(sub);
  sub.callback([options] { tune(*options); });
});

}  // namespace
}  // namespace tilefft::cli
