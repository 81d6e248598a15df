#pragma once

// Compiled kernels on disk. Many processes may share the folder: an entry appears whole, by rename,
// and carries a checksum, so nothing is ever locked. Any failure costs a compile and nothing else.

#include <cstddef>
#include <optional>
#include <string>

#include <tilefft/cache.hpp>

namespace tilefft::runtime::kernel_cache {

/// Whether there is a folder to use. It is made if need be.
bool is_usable();

/// `key` is all that the image depends on. An entry holds its whole key, so it matches no other.
std::optional<std::string> find(const std::string& key);

/// Then removes the least recently used entries that are past the limit.
void store(const std::string& key, const std::string& image);

/// What `make` gives, by way of the cache.
template <class Make>
std::string remember(const std::string& key, const Make& make) {
  if (std::optional<std::string> found = find(key)) return *std::move(found);
  std::string made = make();
  store(key, made);
  return made;
}

kernel_cache_info describe();
std::size_t clear();

}  // namespace tilefft::runtime::kernel_cache
