#pragma once

#include <cstddef>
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

class queue;

/// The user's source of workspace. Each call that needs some allocates it, gives its work to the
/// queue, and deallocates at once. So memory is ordered by the queue, as with cudaMallocAsync: it
/// is free only for work that comes later on that queue. Threads may call at the same time.
class TILEFFT_API workspace_allocator {
 public:
  virtual ~workspace_allocator() = default;
  /// A host or CUDA pointer aligned to 16 bytes, or a cl_mem. Null if there is no room.
  virtual void* allocate(std::size_t bytes, const queue& target) = 0;
  /// Takes back what allocate gave. The work that uses it may still be running.
  virtual void deallocate(void* memory, std::size_t bytes, const queue& target) noexcept = 0;
};

/// Runs work on one device, in the order given. Copies refer to the same queue.
/// A GPU queue returns before the work is done; a CPU queue returns after.
class TILEFFT_API queue {
 public:
  /// A new queue, in the context that all the queues of this device share.
  explicit queue(const tilefft::device& device);

  /// Runs on the user's stream, which must outlive the queue and its events. Null is the default
  /// stream of the current context.
  static queue from_cuda_stream(CUstream_st* stream);

  /// Runs on the user's in-order queue, and retains it.
  static queue from_opencl_queue(_cl_command_queue* native);

  /// The same queue, whose calls take their workspace from `allocator` and not from its pool.
  [[nodiscard]] queue with_allocator(std::shared_ptr<workspace_allocator> allocator) const;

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
  std::shared_ptr<workspace_allocator> allocator_;
};

}  // namespace tilefft
