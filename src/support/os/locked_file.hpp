#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tilefft::os {

/// A regular file that several processes or threads append to. While this object lives, no other
/// locked_file holds the same file, so its contents cannot change between a read and an append.
/// A file system that has no locks is used without one. Every failure throws error.
class locked_file {
 public:
  /// Makes the file if need be, and waits for its lock.
  explicit locked_file(const std::string& path);
  locked_file(const locked_file&) = delete;
  locked_file& operator=(const locked_file&) = delete;
  ~locked_file();

  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] std::string read() const;
  /// Appends all of `text`, or else leaves the file as it was.
  void append(std::string_view text) const;

 private:
  int descriptor_;
};

}  // namespace tilefft::os
