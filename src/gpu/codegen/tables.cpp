// Places the tables in their allocation, and computes their contents.

#include "gpu/codegen/tables.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <tuple>
#include <utility>

#include "math/factor.hpp"
#include "support/memo.hpp"
#include "support/os/host_memory.hpp"

namespace tilefft::gpu {
namespace {

/// Each table starts on a cache line.
constexpr std::int64_t table_alignment = 128;

std::size_t scalar_bytes(ir::type type) { return size_of(static_cast<scalar_type>(type)); }

template <class Real>
void write_rounded(std::span<const math::complex<double>> values, char* to) {
  for (const auto& [re, im] : values) {
    const math::complex<Real> rounded{static_cast<Real>(re), static_cast<Real>(im)};
    std::memcpy(to, &rounded, sizeof rounded);
    to += sizeof rounded;
  }
}

/// A table's key, type and number of scalars, which decide its bytes.
using table_identity = std::tuple<table_set::key, ir::type, std::int64_t>;

/// The latest tables. Twiddles come back with many lengths, and a chirp and its spectrum with the
/// other direction. The budget holds those two for a length of 300,000 in single precision.
memo<table_identity, std::string>& recent_tables() {
  constexpr std::size_t most_bytes = 8 << 20;
  return os::made_once([] { return memo<table_identity, std::string>(most_bytes); });
}

}  // namespace

void table_writer::write(std::int64_t first, const math::table& values) const {
  const std::int64_t count = std::min(std::ssize(values), scalars / 2 - first);
  if (count <= 0) return;
  const auto write_as = type == ir::type::float32 ? write_rounded<float> : write_rounded<double>;
  write_as(std::span(values).first(count), bytes + 2 * first * scalar_bytes(type));
}

void table_writer::write(const std::vector<std::uint16_t>& values) const {
  std::memcpy(bytes, values.data(), std::min(std::ssize(values), scalars) * sizeof values[0]);
}

ir::value table_set::read(int pointer, const key& name, ir::type type, const maker& make,
                          ir::value index, ir::value guard) {
  ir::builder& code = *index.owner;
  auto found = tables_.find(name);
  if (found == tables_.end()) {
    found = tables_.emplace(name, table{type, make, static_cast<int>(tables_.size())}).first;
  }
  table& entry = found->second;
  entry.scalars = std::max(entry.scalars, index.range().high + 1);
  const int view =
      code.add_array({type, pointer, ir::none, ir::usage::read_only, true, entry.label});
  entry.views.insert({&code, view});
  return code.load(view, index, guard);
}

void table_set::merge(table_set other) {
  tables_.merge(other.tables_);
  for (auto& [name, same] : other.tables_) {
    table& entry = tables_.at(name);
    entry.scalars = std::max(entry.scalars, same.scalars);
    entry.views.merge(same.views);
  }
}

void table_set::place() {
  for (auto& [name, entry] : tables_) {
    const auto size = static_cast<std::int64_t>(scalar_bytes(entry.type));
    entry.first_byte = bytes_;
    for (const auto& [code, array] : std::exchange(entry.views, {})) {
      code->kernel().arrays[array].start =
          code->integer(static_cast<std::int64_t>(bytes_) / size).id;
    }
    bytes_ += math::round_up(entry.scalars * size, table_alignment);
  }
}

std::string table_set::contents() const {
  // Beside the image, a maker holds its table as complex doubles, up to twice over.
  std::int64_t most_scalars = 0;
  for (const auto& [name, entry] : tables_) most_scalars = std::max(most_scalars, entry.scalars);
  os::check_fits_in_memory(static_cast<std::int64_t>(bytes_ + 2 * most_scalars * sizeof(double)),
                           "the tables of this transform");
  std::string image(bytes_, '\0');
  latest_chirp chirps;
  for (const auto& [name, entry] : tables_) {
    table_identity identity{name, entry.type, entry.scalars};
    char* const place = &image[entry.first_byte];
    if (const auto known = recent_tables().find(identity)) {
      known->copy(place, known->size());
      continue;
    }
    entry.make({entry.type, entry.scalars, place, chirps});
    const std::size_t size = entry.scalars * scalar_bytes(entry.type);
    const std::size_t with_key = size + name.second.size() * sizeof name.second[0];
    if (!recent_tables().has_room_for(with_key)) continue;
    recent_tables().add(std::move(identity), std::make_shared<const std::string>(place, size),
                        with_key);
  }
  return image;
}

}  // namespace tilefft::gpu
