#include <iomanip>
#include <iostream>

#include "cli/command.hpp"

namespace tilefft::cli {
namespace {

void list_devices() {
  const device best = best_device();
  for (const device& each : devices()) {
    std::cout << std::left << std::setw(10) << each.id() << each.name()
              << (each.supports_double() ? "" : " (no double precision)")
              << (each == best ? " (default)" : "") << '\n';
  }
}

const command devices_command([](CLI::App& program) {
  program.add_subcommand("devices", "List the devices")->callback(list_devices);
});

}  // namespace
}  // namespace tilefft::cli
