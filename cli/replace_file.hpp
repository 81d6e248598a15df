#pragma once

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <string>
#include <string_view>
#include <system_error>

namespace tilefft::cli {

/// Writes `pieces` one after another to `path`. A file there is replaced whole or left as it was.
inline void replace_file(const std::string& path, std::initializer_list<std::string_view> pieces) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  // A pipe or a device is written directly, since a rename would put a file in its place.
  const bool direct = fs::exists(old) && !fs::is_regular_file(old);
  const std::string target = fs::is_regular_file(old) ? fs::canonical(path).string() : path;
  const std::string draft = direct ? target : target + '.' + std::to_string(getpid()) + ".tmp";

  std::ofstream file(draft, std::ios::binary);
  if (file && fs::is_regular_file(old)) fs::permissions(draft, old.permissions(), error);
  for (const std::string_view piece : pieces) file << piece;
  if (file) file.close();
  error.assign(file ? 0 : errno, std::generic_category());
  if (file && !direct) fs::rename(draft, target, error);
  if (!file || error) {
    if (!direct) unlink(draft.c_str());
    throw std::system_error(error, "cannot write " + path);
  }
}

}  // namespace tilefft::cli
