#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include <tilefft/device.hpp>

namespace tilefft::cli {

/// A subcommand is a file in CMakeLists.txt that defines one of these at namespace scope.
/// Its callback reports a failure by throwing.
struct command {
  using definition = void (*)(CLI::App& program);

  explicit command(definition define) { all().push_back(define); }

  static std::vector<definition>& all() {
    static std::vector<definition> definitions;
    return definitions;
  }
};

/// The option --device.
class device_option {
 public:
  void add_to(CLI::App& subcommand) {
    subcommand.add_option("--device", id_, "cpu, cuda[:N] or opencl[:N] (default: the best)");
  }
  [[nodiscard]] device find() const { return id_.empty() ? best_device() : find_device(id_); }

 private:
  std::string id_;
};

/// Admits a whole number from `least` to 2^40.
inline CLI::Validator count_from(std::size_t least) {
  return CLI::Range(least, std::size_t{1} << 40).description("");
}

}  // namespace tilefft::cli
