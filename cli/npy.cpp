#include "cli/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <set>
#include <stdexcept>

namespace tilefft::cli {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_rank = 64;  // As in NumPy.
constexpr std::size_t max_header_bytes = 1 << 20;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

void require(bool holds, const char* complaint) {
  if (!holds) throw std::runtime_error(complaint);
}

/// At most `count` bytes. It reads in pieces, since `count` may be a lie.
std::string read_up_to(std::istream& file, std::size_t count) {
  std::string bytes;
  while (bytes.size() < count && file) {
    const std::size_t had = bytes.size();
    bytes.resize(std::min(count, 2 * had + 4096));
    file.read(bytes.data() + had, static_cast<std::streamsize>(bytes.size() - had));
    bytes.resize(had + file.gcount());
  }
  require(!file.bad(), "it cannot be read");
  return bytes;
}

std::string read_exactly(std::istream& file, std::size_t count, const std::string& part) {
  std::string bytes = read_up_to(file, count);
  if (bytes.size() < count) {
    throw std::runtime_error("it is truncated: its " + part + " has " +
                             std::to_string(bytes.size()) + " of " + std::to_string(count) +
                             " bytes");
  }
  return bytes;
}

/// Reads the few Python literals that a header holds.
class literal_reader {
 public:
  explicit literal_reader(std::string_view text) : rest_(text) {}

  static void expect(bool holds) { require(holds, "its .npy header is malformed"); }

  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  /// Calls `read_item` for each item of a bracketed list, which may end with a comma.
  template <class ReadItem>
  void list(std::string_view open, std::string_view close, ReadItem read_item) {
    expect(take(open));
    for (bool more = true; !take(close); more = take(",")) {
      expect(more);
      read_item();
    }
  }

  std::string_view string() {
    const bool single = take("'");
    expect(single || take("\""));
    const std::size_t end = rest_.find(single ? '\'' : '"');
    expect(end != std::string_view::npos);
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  bool boolean() {
    const bool truth = take("True");
    expect(truth || take("False"));
    return truth;
  }

  std::size_t number() {
    take("");
    std::size_t value = 0;
    const auto [end, fault] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    expect(fault == std::errc());
    rest_.remove_prefix(end - rest_.data());
    take("L");  // Python 2 wrote long integers so.
    return value;
  }

 private:
  std::string_view rest_;
};

/// Calls `use` with a value of the C++ type of NumPy's scalar. Returns false if there is none.
template <class Use>
bool with_scalar_type(char kind, std::size_t bytes, Use use) {
  const auto first_that_fits = [&](auto... types) {
    return ((sizeof(types) == bytes && (use(types), true)) || ...);
  };
  if (kind == 'f' || kind == 'c') return first_that_fits(half(), 0.0F, 0.0, 0.0L);
  if (kind == 'i')
    return first_that_fits(std::int8_t(), std::int16_t(), std::int32_t(), std::int64_t());
  return (kind == 'u' || kind == 'b') &&
         first_that_fits(std::uint8_t(), std::uint16_t(), std::uint32_t(), std::uint64_t());
}

}  // namespace

std::size_t element_count(const std::vector<std::size_t>& shape) {
  std::size_t count = 1;
  for (const std::size_t length : shape) {
    require(length <= (std::size_t{1} << 48) / count, "the array has more than 2^48 elements");
    count *= std::max<std::size_t>(length, 1);
  }
  return std::count(shape.begin(), shape.end(), 0) > 0 ? 0 : count;
}

npy_array::npy_array(std::istream& file) {
  const std::string start = read_up_to(file, magic.size());
  require(!start.starts_with("PK"), "it is a zip archive such as .npz; give one .npy file of it");
  require(start == magic, "it is not a .npy file");
  const char version = read_exactly(file, 2, "version")[0];
  require(version >= 1 && version <= 3, "its .npy version is not 1, 2 or 3");

  std::size_t header_bytes = 0;
  int shift = 0;
  for (const unsigned char byte : read_exactly(file, version == 1 ? 2 : 4, "header's size")) {
    header_bytes |= std::size_t{byte} << shift;
    shift += 8;
  }
  require(header_bytes <= max_header_bytes, "its header is longer than 1 MiB");
  read_header(read_exactly(file, header_bytes, "header"));
  data_ =
      read_exactly(file, element_count(shape_) * scalar_bytes_ * (is_complex() ? 2 : 1), "data");
}

void npy_array::read_header(std::string_view text) {
  literal_reader reader(text);
  std::set<std::string_view> keys;
  reader.list("{", "}", [&] {
    const std::string_view key = reader.string();
    literal_reader::expect(keys.insert(key).second && reader.take(":"));
    if (key == "descr") {
      require(!reader.take("["), "it holds records, not numbers");
      read_type(reader.string());
    } else if (key == "fortran_order") {
      is_column_major_ = reader.boolean();
    } else {
      literal_reader::expect(key == "shape");
      reader.list("(", ")", [&] { shape_.push_back(reader.number()); });
    }
  });
  literal_reader::expect(keys.size() == 3);
  require(shape_.size() <= max_rank, "it has more than 64 axes");
}

/// A name such as "<c8": perhaps a byte order, then a kind and the bytes of an element.
void npy_array::read_type(std::string_view name) {
  if (name.find_first_of("<>|=") == 0) {
    is_swapped_ = (name[0] == '<' || name[0] == '>') && name[0] != native_order;
    name.remove_prefix(1);
  }
  literal_reader::expect(!name.empty());
  kind_ = name[0];
  std::size_t bytes = 0;
  const char* const end = name.data() + name.size();
  const bool is_number = std::from_chars(name.data() + 1, end, bytes).ptr == end;
  scalar_bytes_ = is_complex() ? bytes / 2 : bytes;
  require(is_number && (!is_complex() || bytes % 8 == 0) &&
              with_scalar_type(kind_, scalar_bytes_, [](auto /*type*/) {}),
          "its elements are not booleans, integers, real or complex numbers");
}

template <class Stored, class Real>
void npy_array::gather(Real* out, std::size_t out_parts) const {
  const std::size_t parts = is_complex() ? 2 : 1, rank = shape_.size();
  std::vector<std::size_t> strides(rank), position(rank);
  for (std::size_t i = 0, stride = parts * sizeof(Stored); i < rank; ++i) {
    const std::size_t axis = is_column_major_ ? i : rank - 1 - i;
    strides[axis] = stride;
    stride *= shape_[axis];
  }
  std::size_t offset = 0;
  for (std::size_t left = element_count(shape_); left > 0; --left, out += out_parts) {
    for (std::size_t part = 0; part < parts; ++part) {
      std::array<char, sizeof(Stored)> bytes;
      std::memcpy(bytes.data(), &data_[offset + part * sizeof(Stored)], sizeof(Stored));
      if (is_swapped_) std::reverse(bytes.begin(), bytes.end());
      const auto value = std::bit_cast<Stored>(bytes);
      using widened = std::conditional_t<std::is_same_v<Stored, half>, float, Stored>;
      out[part] = static_cast<Real>(static_cast<widened>(value));
    }
    for (std::size_t axis = rank; axis-- > 0;) {  // To the next position in row-major order.
      offset += strides[axis];
      if (++position[axis] < shape_[axis]) break;
      offset -= strides[axis] * shape_[axis];
      position[axis] = 0;
    }
  }
}

std::vector<std::byte> npy_array::convert(element_type type) const {
  std::vector<std::byte> bytes(element_count(shape_) * size_of(type));
  const std::size_t parts = type.is_complex ? 2 : 1;
  with_scalar_type(kind_, scalar_bytes_, [&]<class Stored>(Stored /*type*/) {
    if (type.scalar == scalar_type::float32) {
      gather<Stored>(reinterpret_cast<float*>(bytes.data()), parts);
    } else {
      gather<Stored>(reinterpret_cast<double*>(bytes.data()), parts);
    }
  });
  return bytes;
}

std::string npy_header(const std::vector<std::size_t>& shape, element_type type) {
  std::string header = "{'descr': '";
  header += {native_order, type.is_complex ? 'c' : 'f'};
  header += std::to_string(size_of(type)) + "', 'fortran_order': False, 'shape': (";
  for (const std::size_t length : shape) header += std::to_string(length) + ", ";
  header += "), }";
  // Spaces and a newline bring the data to a multiple of 64 bytes from the start of the file.
  header.append(63 - (magic.size() + 4 + header.size()) % 64, ' ');
  header += '\n';
  const std::array<char, 4> version_and_size{1, 0, static_cast<char>(header.size() & 0xff),
                                             static_cast<char>(header.size() >> 8)};
  return std::string(magic).append(version_and_size.data(), version_and_size.size()) + header;
}

}  // namespace tilefft::cli
