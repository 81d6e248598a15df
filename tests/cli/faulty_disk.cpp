// Preloaded into a program, this makes a fault happen halfway through writing a file.
//
//   FAULT_SIGNAL=N   The process gets that signal.
//   FAULT_FULL=1     The disk is full.
//   FAULT_NFS=1      The file system has no unnamed files (O_TMPFILE), like NFS.
//
// A write to a regular file of at least 256 bytes is the one that meets the fault.

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdlib>

namespace {

bool is_regular(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

extern "C" ssize_t write(int descriptor, const void* bytes, size_t count) {
  static bool is_full = false;
  if (is_full && is_regular(descriptor)) {
    errno = ENOSPC;
    return -1;
  }
  const bool is_hit = count >= 256 && is_regular(descriptor);
  const ssize_t written = syscall(SYS_write, descriptor, bytes, is_hit ? count / 2 : count);
  if (is_hit) {
    is_full = std::getenv("FAULT_FULL") != nullptr;
    if (const char* const signal = std::getenv("FAULT_SIGNAL")) {
      std::raise(static_cast<int>(std::strtol(signal, nullptr, 10)));
    }
  }
  return written;
}

extern "C" ssize_t writev(int descriptor, const iovec* parts, int count) {
  for (int i = 0; i < count; ++i) {
    if (parts[i].iov_len > 0) return write(descriptor, parts[i].iov_base, parts[i].iov_len);
  }
  return 0;
}

extern "C" int open(const char* path, int flags, ...) {
  const bool is_unnamed = (flags & O_TMPFILE) == O_TMPFILE;
  if (is_unnamed && std::getenv("FAULT_NFS") != nullptr) {
    errno = EOPNOTSUPP;
    return -1;
  }
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = is_unnamed || (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
