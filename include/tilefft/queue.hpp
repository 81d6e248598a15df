#pragma once

#include <memory>

#include <tilefft/device.hpp>
#include <tilefft/export.hpp>

// The drivers' handle types, so that users need no driver header to include this one.
struct CUstream_st;
struct _cl_command_queue;  // NOLINT(bugprone-reserved-identifier)

namespace tilefft {

namespace runtime {
class queue;
}

/// Runs work on one device, in the order given. Copies refer to the same queue.
/// A GPU queue returns before the work is done; a CPU queue returns after.
class TILEFFT_API queue {
 public:
  explicit queue(const tilefft::device& device);

  /// Runs on the user's stream, which must outlive the queue. Null is the default stream of the
  /// current context.
  static queue from_cuda_stream(CUstream_st* stream);

  /// Runs on the user's in-order queue, and retains it.
  static queue from_opencl_queue(_cl_command_queue* native);

  [[nodiscard]] tilefft::device device() const;
  /// Blocks until all work given so far has finished.
  void wait() const;
  /// The CUstream or cl_command_queue; null on the CPU.
  [[nodiscard]] void* native_handle() const;

  friend bool operator==(const queue&, const queue&) = default;

 private:
  friend struct detail::access;
  explicit queue(std::shared_ptr<runtime::queue> impl) : impl_(std::move(impl)) {}
  std::shared_ptr<runtime::queue> impl_;
};

}  // namespace tilefft
