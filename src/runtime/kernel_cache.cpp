#include "runtime/kernel_cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <iomanip>
#include <memory>
#include <random>
#include <system_error>
#include <vector>

#include <tilefft/error.hpp>

#include "support/build_identity.hpp"
#include "support/log.hpp"

namespace tilefft::runtime::kernel_cache {
namespace {

constexpr std::size_t digits = 16;
constexpr std::string_view suffix = ".tilefft-kernel";

std::string hexadecimal(std::uint64_t number) {
  return message(std::hex, std::setfill('0'), std::setw(digits), number);
}

/// It guards against accidents; the folder's permissions guard against other users.
std::string digest(std::string_view bytes) {
  return hexadecimal(std::hash<std::string_view>()(bytes));
}

/// A file holds this, the image, and the digest of the image.
std::string header(const std::string& key) { return message("tilefft 1 ", key.size(), '\n', key); }

std::string file_name(const std::string& key) { return message(digest(key), suffix); }

bool is_our_name(std::string_view name) {
  return name.find_first_not_of("0123456789abcdef") == digits && name.substr(digits) == suffix;
}

std::string last_error() { return std::generic_category().message(errno); }

std::uint64_t max_bytes() {
  const std::string_view text = environment("TILEFFT_CACHE_MAX_MIB");
  std::uint32_t mebibytes = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), mebibytes);
  const bool is_given = parsed.ec == std::errc{} && parsed.ptr == text.data() + text.size();
  return std::uint64_t{is_given ? mebibytes : 256} << 20;
}

std::string folder_path() {
  if (const auto given = environment("TILEFFT_CACHE_DIR"); !given.empty()) {
    return message(given, "/kernels");
  }
  if (const auto base = environment("XDG_CACHE_HOME"); base.starts_with('/')) {
    return message(base, "/tilefft/kernels");
  }
  const auto home = environment("HOME");
  return home.empty() ? "" : message(home, "/.cache/tilefft/kernels");
}

bool is_switched_off() {
  const std::string_view value = environment("TILEFFT_CACHE");
  return value == "off" || value == "0";
}

struct closer {
  void operator()(DIR* folder) const { closedir(folder); }
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using file = std::unique_ptr<std::FILE, closer>;

struct entry {
  std::string name;
  std::uint64_t bytes;
  std::pair<std::int64_t, std::int64_t> last_use;
};

/// The cache's folder, held open so that the one that was checked is the one that is used.
class folder {
 public:
  explicit folder(bool create) : path(folder_path()) {
    if (path.empty()) {
      problem = "none of TILEFFT_CACHE_DIR, XDG_CACHE_HOME and HOME is set";
      return;
    }
    for (std::size_t end = 0; create && end != std::string::npos;) {
      end = path.find('/', end + 1);
      mkdir(path.substr(0, end).c_str(), S_IRWXU);
    }
    handle_.reset(opendir(path.c_str()));
    struct stat status {};
    if (!handle_ || fstat(descriptor(), &status) != 0) {
      if (create || errno != ENOENT) problem = message("cannot open ", path, ": ", last_error());
    } else if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
      problem = message("another user can write to ", path, ", so its code is not trusted");
    }
    if (!problem.empty()) handle_.reset();
  }

  explicit operator bool() const { return handle_ != nullptr; }
  [[nodiscard]] int descriptor() const { return dirfd(handle_.get()); }

  [[nodiscard]] file open(const std::string& name, int flags, const char* mode) const {
    const int opened = openat(descriptor(), name.c_str(),
                              flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
    file stream(opened >= 0 ? fdopen(opened, mode) : nullptr);
    if (opened >= 0 && !stream) close(opened);
    return stream;
  }

  /// Another process may have been first.
  bool remove(const std::string& name) const {
    return unlinkat(descriptor(), name.c_str(), 0) == 0 || errno == ENOENT;
  }

  /// The most recently used first.
  [[nodiscard]] std::vector<entry> entries() const {
    std::vector<entry> found;
    while (const dirent* next = handle_ ? readdir(handle_.get()) : nullptr) {
      struct stat status {};
      if (is_our_name(next->d_name) &&
          fstatat(descriptor(), next->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
          S_ISREG(status.st_mode)) {
        found.push_back({next->d_name,
                         static_cast<std::uint64_t>(status.st_size),
                         {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}});
      }
    }
    std::ranges::sort(found, std::greater<>(), &entry::last_use);
    return found;
  }

  std::string path, problem;

 private:
  std::unique_ptr<DIR, closer> handle_;
};

bool write_whole(const folder& home, const std::string& name, const std::string& contents) {
  file stream = home.open(name, O_WRONLY | O_CREAT | O_EXCL, "wb");
  return stream &&
         std::fwrite(contents.data(), 1, contents.size(), stream.get()) == contents.size() &&
         std::fclose(stream.release()) == 0;
}

}  // namespace

bool is_usable() {
  if (is_switched_off()) return false;
  const folder home(true);
  if (!home) log_line("kernel cache", home.problem);
  return static_cast<bool>(home);
}

std::optional<std::string> find(const std::string& key) {
  if (is_switched_off()) return std::nullopt;
  const folder home(false);
  const file stream = home ? home.open(file_name(key), O_RDONLY, "rb") : nullptr;
  struct stat status {};
  if (!stream || fstat(fileno(stream.get()), &status) != 0 || status.st_uid != geteuid() ||
      static_cast<std::uint64_t>(status.st_size) > max_bytes()) {
    return std::nullopt;
  }
  std::string contents(status.st_size, '\0');
  contents.resize(std::fread(contents.data(), 1, contents.size(), stream.get()));

  const std::string start = header(key);
  if (contents.size() >= start.size() + digits && contents.starts_with(start)) {
    const std::size_t size = contents.size() - start.size() - digits;
    if (contents.ends_with(digest(std::string_view(contents).substr(start.size(), size)))) {
      futimens(fileno(stream.get()), nullptr);  // Marks it as used.
      contents.erase(0, start.size()).resize(size);
      return contents;
    }
  }
  log_line("kernel cache", file_name(key), " is damaged");
  return std::nullopt;
}

void store(const std::string& key, const std::string& image) {
  if (is_switched_off()) return;
  const folder home(true);
  const std::string contents = header(key) + image + digest(image);
  if (!home || contents.size() > max_bytes()) return;

  // The draft is named like an entry, so that one left by a killed process ages out like any other.
  std::random_device source;
  const std::string draft = message(hexadecimal(std::uint64_t{source()} << 32 | source()), suffix);
  const std::string name = file_name(key);
  if (!write_whole(home, draft, contents) ||
      renameat(home.descriptor(), draft.c_str(), home.descriptor(), name.c_str()) != 0) {
    log_line("kernel cache", "cannot write to ", home.path, ": ", last_error());
    home.remove(draft);
    return;
  }
  const std::uint64_t limit = max_bytes();
  std::uint64_t bytes = contents.size();
  for (const entry& older : home.entries()) {
    if (older.name != name && (bytes += older.bytes) > limit) home.remove(older.name);
  }
}

std::string remember(const std::string& inputs, const std::function<std::string()>& make) {
  const std::string key = message("build ", build_identity(), '\n', inputs);
  if (std::optional<std::string> found = find(key)) return *std::move(found);
  std::string made = make();
  store(key, made);
  return made;
}

kernel_cache_info describe() {
  const folder home(false);
  kernel_cache_info info{home.path, home.problem, 0, 0, max_bytes()};
  if (is_switched_off()) {
    info.problem = "TILEFFT_CACHE is off";
  } else if (home && faccessat(home.descriptor(), ".", W_OK, AT_EACCESS) != 0) {
    info.problem = message("cannot write to ", home.path, ": ", last_error());
  }
  for (const entry& found : home.entries()) {
    ++info.entries;
    info.bytes += found.bytes;
  }
  return info;
}

std::size_t clear() {
  const folder home(false);
  if (!home.path.empty() && !home.problem.empty()) throw error(home.problem);
  const std::vector<entry> found = home.entries();
  for (const entry& each : found) {
    if (!home.remove(each.name)) {
      throw error(message("cannot remove ", home.path, '/', each.name, ": ", last_error()));
    }
  }
  return found.size();
}

}  // namespace tilefft::runtime::kernel_cache
