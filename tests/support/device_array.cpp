#include "support/device_array.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace tilefft::test {
namespace {

/// Calls visit with a value of the C++ type of a scalar.
template <class Visit>
auto with_scalar(scalar_type type, Visit visit) {
  switch (type) {
    case scalar_type::int8: return visit(std::int8_t{});
    case scalar_type::int16: return visit(std::int16_t{});
    case scalar_type::half: return visit(half{});
    case scalar_type::bfloat16: return visit(bfloat16{});
    case scalar_type::float32: return visit(float{});
    case scalar_type::float64: return visit(double{});
    default: throw std::invalid_argument("the checker has no arrays of " + to_string({type}));
  }
}

/// The 16-bit floats convert only to and from float.
template <class T>
using wide = std::conditional_t<std::is_arithmetic_v<T>, T, float>;

long double load(scalar_type type, const std::byte* address) {
  return with_scalar(type, [&]<class T>(T value) -> long double {
    std::memcpy(&value, address, sizeof(T));
    return static_cast<wide<T>>(value);
  });
}

void store(scalar_type type, std::byte* address, long double value) {
  with_scalar(type, [&]<class T>(T narrowed) {
    narrowed = T(static_cast<wide<T>>(static_cast<double>(value)));
    std::memcpy(address, &narrowed, sizeof(T));
  });
}

}  // namespace

template <class T>
device_array::part device_array::make_part(const queue& owner, std::size_t count) {
  buffer<T> memory(owner, count);
  return {memory,
          [=](const std::byte* from) mutable {
            memory.write({reinterpret_cast<const T*>(from), count});
          },
          [=](std::byte* to) {
            memory.read({reinterpret_cast<T*>(to), count});
          }};
}

device_array::part device_array::make_part(const queue& owner, element_type type,
                                           std::size_t count) {
  if (!type.is_complex) {
    return with_scalar(type.scalar, [&]<class T>(T) { return make_part<T>(owner, count); });
  }
  switch (type.scalar) {
    case scalar_type::half: return make_part<complex_half>(owner, count);
    case scalar_type::bfloat16: return make_part<complex_bfloat16>(owner, count);
    case scalar_type::float32: return make_part<std::complex<float>>(owner, count);
    default: return make_part<std::complex<double>>(owner, count);
  }
}

device_array::device_array(const queue& owner, element_type type, bool split, std::size_t count)
    : type_(type) {
  const element_type held{type.scalar, type.is_complex && !split};
  const std::size_t step = size_of(type.scalar), size = count * size_of(held);
  for (int i = 0; i < (split && type.is_complex ? 2 : 1); ++i) {
    part& added = parts_.emplace_back(make_part(owner, held, count));
    added.bytes.assign(size, std::byte{0xff});
    // Bits 0 and 7 stay set, so that even a bfloat16 is a NaN.
    for (std::size_t at = 0; at < size; at += step) {
      added.bytes[at] = static_cast<std::byte>(0x81 | (at / step % 61 + i) << 1);
    }
  }
  writable_.resize(size);
}

void device_array::randomise(const placed_elements& where, std::mt19937_64& random) {
  const long double limit = where.type.scalar == scalar_type::int8    ? 0x1p7L
                            : where.type.scalar == scalar_type::int16 ? 0x1p15L
                                                                      : 1;
  const auto next = [&] { return static_cast<std::int64_t>(random()) * 0x1p-63L * limit; };
  for (const std::int64_t index : where.indices) set(where.type, index, {next(), next()});
}

void device_array::set(element_type type, std::int64_t index, number value) {
  const std::size_t at = index * width(type);
  store(type.scalar, &parts_.front().bytes.at(at), value.real());
  if (type.is_complex) {
    const std::size_t last = at + width(type) - size_of(type.scalar);
    store(type.scalar, &parts_.back().bytes.at(last), value.imag());
  }
}

dense device_array::get(const placed_elements& where) const {
  const scalar_type scalar = where.type.scalar;
  const std::size_t step = width(where.type);
  dense array(where.extents);
  for (std::size_t i = 0; i < where.indices.size(); ++i) {
    const std::size_t at = where.indices[i] * step, last = at + step - size_of(scalar);
    array.values[i] = {load(scalar, &parts_.front().bytes.at(at)),
                       where.type.is_complex ? load(scalar, &parts_.back().bytes.at(last)) : 0};
  }
  return array;
}

void device_array::upload() {
  for (part& each : parts_) {
    each.write(each.bytes.data());
    each.uploaded = each.bytes;
  }
}

void device_array::download() {
  for (part& each : parts_) each.read(each.bytes.data());
}

output_data device_array::data() {
  return parts_.size() == 1 ? parts_[0].view : split(parts_[0].view, parts_[1].view);
}

std::vector<std::byte> device_array::bytes() const {
  std::vector<std::byte> all;
  for (const part& each : parts_) all.insert(all.end(), each.bytes.begin(), each.bytes.end());
  return all;
}

void device_array::allow_writes(const placed_elements& where) {
  const std::size_t step = width(where.type);
  for (const std::int64_t index : where.indices) std::fill_n(&writable_.at(index * step), step, 1);
}

std::optional<std::size_t> device_array::first_stray_write() const {
  for (const part& each : parts_) {
    for (std::size_t at = 0; at < writable_.size(); ++at) {
      if (writable_[at] == 0 && each.bytes[at] != each.uploaded[at]) return at / width(type_);
    }
  }
  return std::nullopt;
}

}  // namespace tilefft::test
