#pragma once

// Compiled kernels on disk. Many processes may share the folder: an entry appears whole, by rename,
// and carries a checksum, so nothing is ever locked. Any failure costs a compile and nothing else.
// Under TILEFFT_CACHE=off, nothing is found and nothing is stored.

#include <cstddef>
#include <functional>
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

/// What `make` gives for these inputs, through the cache. The result depends on the library's own
/// code as well, so no other build of the library finds the entry.
std::string remember(const std::string& inputs, const std::function<std::string()>& make);

kernel_cache_info describe();
std::size_t clear();

}  // namespace tilefft::runtime::kernel_cache
