// A libFuzzer target: any text is refused with a named error, or gives a recipe that reads back.

#include <cstdint>
#include <cstdlib>

#include <tilefft/error.hpp>

#include "gpu/schedule/recipe.hpp"
#include "gpu/tuning_file.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  using namespace tilefft;
  const auto text = gpu::tuning_file::find({data, size}, "device", "transform");
  const auto recipe = text ? gpu::from_text(*text) : std::nullopt;
  if (recipe && gpu::from_text(to_text(*recipe)) != recipe) std::abort();
  return 0;
} catch (const tilefft::error&) {
  return 0;
}
