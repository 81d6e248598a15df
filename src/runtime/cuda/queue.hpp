#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "runtime/cuda/context.hpp"
#include "runtime/runtime.hpp"

namespace tilefft::runtime::cuda {

class cuda_event;

class cuda_queue final : public queue, public std::enable_shared_from_this<cuda_queue> {
 public:
  /// On a stream of its own.
  explicit cuda_queue(const std::shared_ptr<cuda_context>& owner);
  /// On the user's.
  cuda_queue(const std::shared_ptr<cuda_context>& owner, CUstream_st* stream);
  ~cuda_queue() override;

  void write(void* handle, std::size_t offset, const void* from, std::size_t bytes) override;
  void read(void* handle, std::size_t offset, void* to, std::size_t bytes) override;
  void fill_zero(void* handle, std::size_t offset, std::size_t bytes) override;
  void launch(kernel& code, std::size_t groups,
              std::span<const kernel_argument> arguments) override;
  void launch_with_size(kernel& code, std::size_t groups, group_size size,
                        std::span<const kernel_argument> arguments) override;
  void wait_for(event& earlier) override;
  std::shared_ptr<event> record() override;
  void finish() override;
  [[nodiscard]] void* native_handle() const override { return stream_; }
  workspace_loan borrow_workspace(std::size_t bytes) override;
  [[nodiscard]] bool is_capturing() const override;
  void keep_for_graph(const std::shared_ptr<const void>& object) override;

 private:
  friend class cuda_event;
  void check_not_capturing() const;
  [[nodiscard]] bool is_per_thread() const { return address_of(stream_) == per_thread_stream; }
  /// Replaces the latest event, and records it in the stream if anyone still holds it.
  void supersede_event(const std::shared_ptr<cuda_event>& next = nullptr);
  /// Enqueues one operation on the stream.
  template <class Function, class... Arguments>
  void enqueue(const Function& function, Arguments... arguments);
  /// Tells the reclaimer of the work enqueued so far. This cannot wait until something is freed: by
  /// then the stream may be in a capture, or be another thread's.
  void record_progress();

  cuda_context& owner_;
  CUstream_st* stream_ = nullptr;
  bool owns_stream_ = false;
  const reclaimer::progress progress_ = owner_.reclaimer.watch_stream();
  /// Memory has been filled since progress was last recorded.
  std::atomic<bool> has_filled_ = false;
  std::mutex mutex_;
  std::weak_ptr<cuda_event> latest_event_;
  /// The calls of one capture share a workspace, which belongs to their graph.
  std::uint64_t capture_id_ = 0;
  std::weak_ptr<memory> capture_workspace_;
};

}  // namespace tilefft::runtime::cuda
