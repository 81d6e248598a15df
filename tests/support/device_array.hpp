#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <vector>

#include <tilefft/data.hpp>

#include "support/dense.hpp"

namespace tilefft::test {

/// Elements of one type at the indices of a layout.
struct placed_elements {
  element_type type;
  shape extents;
  shape indices;  ///< In the order of a dense array.
};

/// One buffer on a device, or two for split storage, with a copy on the host. It starts full of
/// NaNs whose payloads differ, so that a stray read spoils the result and a stray write shows.
class device_array {
 public:
  device_array(const queue& owner, element_type type, bool split, std::size_t count);

  /// Sets the elements to random values, in the copy on the host.
  void randomise(const placed_elements& where, std::mt19937_64& random);
  void set(element_type type, std::int64_t index, number value);
  [[nodiscard]] dense get(const placed_elements& where) const;

  void upload();
  void download();
  [[nodiscard]] output_data data();
  /// The copy on the host, part after part.
  [[nodiscard]] std::vector<std::byte> bytes() const;

  /// Lets these elements differ between upload and download.
  void allow_writes(const placed_elements& where);
  /// The index of the first other element that differs.
  [[nodiscard]] std::optional<std::size_t> first_stray_write() const;

 private:
  struct part {
    output_data view;
    std::function<void(const std::byte*)> write;
    std::function<void(std::byte*)> read;
    std::vector<std::byte> bytes{}, uploaded{};
  };
  template <class T>
  static part make_part(const queue& owner, std::size_t count);
  static part make_part(const queue& owner, element_type type, std::size_t count);

  /// The bytes that an element takes in each part.
  [[nodiscard]] std::size_t width(element_type type) const { return size_of(type) / parts_.size(); }

  element_type type_;
  std::vector<part> parts_;
  std::vector<char> writable_;  ///< For each byte of a part.
};

}  // namespace tilefft::test
