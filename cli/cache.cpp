#include <iostream>

#include <tilefft/cache.hpp>

#include "cli/command.hpp"

namespace tilefft::cli {
namespace {

void show_cache() {
  const kernel_cache_info cache = get_kernel_cache_info();
  std::cout << "folder:  " << (cache.folder.empty() ? "none" : cache.folder) << '\n'
            << "entries: " << cache.entries << '\n'
            << "bytes:   " << cache.bytes << " of at most " << cache.max_bytes << '\n';
  if (!cache.problem.empty()) std::cout << "No kernels are being kept: " << cache.problem << '\n';
}

void clear_cache() {
  const std::size_t count = clear_kernel_cache();
  std::cout << "Removed " << count << (count == 1 ? " entry\n" : " entries\n");
}

const command cache_command([](CLI::App& program) {
  CLI::App& cache = *program.add_subcommand("cache", "Show or clear the compiled kernels on disk");
  cache.require_subcommand(1);
  cache.add_subcommand("info", "Show the folder and its size")->callback(show_cache);
  cache.add_subcommand("clear", "Remove the kernels, and no other files")->callback(clear_cache);
});

}  // namespace
}  // namespace tilefft::cli
