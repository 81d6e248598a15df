#pragma once

#include <optional>

#include <tilefft/memory.hpp>

#include "arrays.hpp"
#include "communicator.hpp"

namespace tilefft::mpi {

/// Carries one transfer at a time, as a non-blocking all-to-all. Only `download` and `upload` can
/// throw, so a rank whose own work has failed can still take its part.
class channel {
 public:
  explicit channel(const communicator& ranks);

  /// From now on, messages pass through this much pinned memory in each direction.
  void stage(const queue& owner, std::size_t send_bytes, std::size_t receive_bytes);

  /// Before `start`: copies the messages to the host, if they are staged.
  void download(const transfer& messages, const call_arrays& arrays) const;
  void start(const transfer& messages, const call_arrays& arrays);
  /// Lets MPI move data. False if there is none left to move.
  bool advance();
  void wait();
  /// After `wait`: copies the messages to the device, if they are staged.
  void upload(const call_arrays& arrays) const;

 private:
  struct endpoint {
    /// MPI reads these until the transfer ends.
    std::vector<int> counts, offsets;
    std::optional<pinned_memory> staging{};

    /// Fills the tables, and returns the address to give MPI.
    void* prepare(const transfer_side& side, const call_arrays& arrays);
  };

  MPI_Comm handle_;
  endpoint send_, receive_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  const transfer* current_ = nullptr;
};

}  // namespace tilefft::mpi
