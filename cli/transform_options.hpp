#pragma once

#include <string>

#include <tilefft/descriptor.hpp>

#include "cli/command.hpp"
#include "cli/shape.hpp"

namespace tilefft::cli {

/// The options that describe a packed transform with no data.
struct transform_options {
  std::string shape;
  device_option device;
  std::string precision = "f32";
  std::size_t batch = 1;
  bool real = false;
  bool inverse = false;

  void add_to(CLI::App& sub) {
    sub.add_option("shape", shape, "Lengths, slowest axis first: 1080x1920")->required();
    device.add_to(sub);
    sub.add_option("--precision", precision, "Of the arithmetic")
        ->check(CLI::IsMember({"f32", "f64"}))
        ->capture_default_str();
    sub.add_option("--batch", batch, "The number of transforms")
        ->check(count_from(1))
        ->capture_default_str();
    sub.add_flag("--real", real, "Between real data and its half spectrum");
    sub.add_flag("--inverse", inverse, "The backward direction");
  }

  [[nodiscard]] any_descriptor descriptor() const {
    any_descriptor desc(precision == "f32" ? scalar_type::float32 : scalar_type::float64,
                        real ? domain::real : domain::complex, parse_shape(shape));
    desc.number_of_transforms = batch;
    return desc;
  }

  [[nodiscard]] tilefft::direction direction() const {
    return inverse ? direction::backward : direction::forward;
  }

  [[nodiscard]] std::string title(const tilefft::device& target) const {
    return format_shape(parse_shape(shape)) + ", " + precision + (real ? " real" : " complex") +
           ", batch " + std::to_string(batch) + ", on " + target.id() + " (" + target.name() +
           ")\n";
  }
};

}  // namespace tilefft::cli
