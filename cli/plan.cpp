#include <iostream>
#include <memory>

#include <tilefft/descriptor.hpp>

#include "cli/command.hpp"
#include "cli/shape.hpp"

namespace tilefft::cli {
namespace {

struct plan_options {
  std::string shape;
  device_option device;
  std::string precision = "f32";
  std::size_t batch = 1;
  bool real = false;
  bool inverse = false;
  bool source = false;
};

void show_plan(const plan_options& options) {
  any_descriptor desc(options.precision == "f32" ? scalar_type::float32 : scalar_type::float64,
                      options.real ? domain::real : domain::complex, parse_shape(options.shape));
  desc.number_of_transforms = options.batch;
  const device target = options.device.find();
  if (options.source && target.backend() == backend::cpu) {
    throw std::runtime_error("the CPU generates no source; give --device cuda or --device opencl");
  }
  const plan committed = desc.commit(queue(target));
  const direction way = options.inverse ? direction::backward : direction::forward;
  if (options.source) {
    std::cout << committed.kernel_source(way);
  } else {
    std::cout << format_shape(desc.lengths) << ", " << options.precision
              << (options.real ? " real" : " complex") << ", batch " << options.batch << ", on "
              << target.id() << " (" << target.name() << ")\n"
              << committed.explain(way);
  }
}

const command plan_command([](CLI::App& program) {
  const auto options = std::make_shared<plan_options>();
  CLI::App& sub = *program.add_subcommand(
      "plan", "Explain a transform's passes, radices, workspace and memory traffic");
  sub.add_option("shape", options->shape, "Lengths, slowest axis first: 1080x1920")->required();
  options->device.add_to(sub);
  sub.add_option("--precision", options->precision, "Of the arithmetic")
      ->check(CLI::IsMember({"f32", "f64"}))
      ->capture_default_str();
  sub.add_option("--batch", options->batch, "The number of transforms")
      ->check(count_from(1))
      ->capture_default_str();
  sub.add_flag("--real", options->real, "Between real data and its half spectrum");
  sub.add_flag("--inverse", options->inverse, "The backward direction");
  sub.add_flag("--source", options->source, "Print the generated kernels instead");
  sub.callback([options] { show_plan(*options); });
});

}  // namespace
}  // namespace tilefft::cli
