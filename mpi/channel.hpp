#pragma once

#include <optional>
#include <vector>

#include <tilefft/memory.hpp>

#include "arrays.hpp"
#include "communicator.hpp"

namespace tilefft::mpi {

/// Carries one transfer at a time, as non-blocking sends and receives: Open MPI promises to take
/// CUDA pointers in those, but not in a non-blocking collective. Only `download` and `upload` can
/// throw, so a rank whose own work has failed can still take its part.
class channel {
 public:
  explicit channel(const communicator& ranks);

  /// From now on, messages pass through this much pinned memory in each direction.
  void allocate_staging(const queue& owner, std::size_t send_bytes, std::size_t receive_bytes);

  /// Before `start`: copies the messages to the host, if they are staged.
  void download(const transfer& messages, const call_arrays& arrays) const;
  void start(const transfer& messages, const call_arrays& arrays);
  /// Lets MPI move data. False if there is none left to move.
  bool advance();
  void wait();
  /// After `wait`: copies the messages to the device, if they are staged.
  void upload(const call_arrays& arrays) const;

 private:
  MPI_Comm handle_;
  int rank_;
  std::optional<pinned_memory> send_staging_, receive_staging_;
  /// Those of the current transfer. It has room for a send and a receive for every rank.
  std::vector<MPI_Request> requests_;
  const transfer* current_ = nullptr;
};

}  // namespace tilefft::mpi
