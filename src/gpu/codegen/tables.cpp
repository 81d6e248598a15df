// Places the tables in their allocation, and computes their contents.

#include "gpu/codegen/tables.hpp"

#include <algorithm>
#include <cstring>

#include "math/factor.hpp"
#include "support/message.hpp"
#include "support/os/host_memory.hpp"

namespace tilefft::gpu {
namespace {

/// Each table starts on a cache line.
constexpr std::int64_t table_alignment = 128;

std::size_t scalar_bytes(ir::type type) { return size_of(static_cast<scalar_type>(type)); }

template <class Scalar>
void narrow(const std::vector<double>& from, std::size_t count, char* to) {
  for (std::size_t i = 0; i < count; ++i) {
    const auto scalar = static_cast<Scalar>(from[i]);
    std::memcpy(to + i * sizeof scalar, &scalar, sizeof scalar);
  }
}

}  // namespace

ir::value table_set::read(int pointer, const key& name, ir::type type, const maker& make,
                          ir::value index, ir::value guard) {
  ir::builder& code = *index.owner;
  const auto label = static_cast<int>(tables_.size());
  table& entry = tables_.try_emplace(name, table{type, make, label}).first->second;
  entry.scalars = std::max(entry.scalars, index.range().high + 1);
  const int view =
      code.add_array({type, pointer, ir::none, ir::usage::read_only, true, entry.label});
  entry.views.emplace(&code, view);
  return code.load(view, index, guard);
}

void table_set::place() {
  for (auto& [name, entry] : tables_) {
    const auto size = static_cast<std::int64_t>(scalar_bytes(entry.type));
    entry.first_byte = bytes_;
    for (const auto& [code, array] : entry.views) {
      code->kernel().arrays[array].start =
          code->integer(static_cast<std::int64_t>(bytes_) / size).id;
    }
    bytes_ += math::round_up(entry.scalars * size, table_alignment);
  }
}

std::string table_set::description() const {
  std::string text;
  for (const auto& [name, entry] : tables_) {
    text +=
        message(name.first, name.second, entry.scalars, ' ', static_cast<int>(entry.type), '\n');
  }
  return text;
}

std::string table_set::contents() const {
  // A table is made as complex doubles, which are then interleaved: two copies beside the image.
  std::int64_t most_scalars = 0;
  for (const auto& [name, entry] : tables_) most_scalars = std::max(most_scalars, entry.scalars);
  os::check_fits_in_memory(static_cast<std::int64_t>(bytes_ + 2 * most_scalars * sizeof(double)),
                           "the tables of this transform");
  std::string image(bytes_, '\0');
  for (const auto& [name, entry] : tables_) {
    // Under a guard, the range of an index may pass the end of what the table holds.
    const std::vector<double> scalars = entry.make(entry.scalars);
    const auto write = entry.type == ir::type::float32   ? narrow<float>
                       : entry.type == ir::type::float64 ? narrow<double>
                                                         : narrow<std::uint16_t>;
    write(scalars, std::min<std::size_t>(scalars.size(), entry.scalars), &image[entry.first_byte]);
  }
  return image;
}

std::vector<double> interleaved(const math::table& values) {
  std::vector<double> parts;
  parts.reserve(2 * values.size());
  for (const auto& [re, im] : values) parts.insert(parts.end(), {re, im});
  return parts;
}

}  // namespace tilefft::gpu
