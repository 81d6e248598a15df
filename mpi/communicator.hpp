#pragma once

#include <mpi.h>

#include <exception>
#include <type_traits>
#include <vector>

namespace tilefft::mpi {

/// A private copy of the user's communicator, so that no message of ours can match one of theirs.
/// Its methods are collective. A failure of MPI itself ends the job, since the ranks could not be
/// told of it.
class communicator {
 public:
  /// Throws invalid_configuration, on this rank alone, if `given` cannot be used.
  explicit communicator(MPI_Comm given);
  communicator(const communicator&) = delete;
  communicator& operator=(const communicator&) = delete;
  ~communicator();

  /// Runs `work`, which sends no message. If it throws on any rank, every rank throws the error of
  /// the lowest such rank.
  template <class Work>
  void together(const Work& work) const {
    std::exception_ptr failure;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    rethrow_together(failure);
  }
  /// The same, for an error that has been caught. It may be null.
  void rethrow_together(const std::exception_ptr& failure) const;

  /// Fills `all`, which has a place for each rank.
  template <class T>
  void gather(const T& own, std::vector<T>& all) const {
    static_assert(std::is_trivially_copyable_v<T>);
    MPI_Allgather(&own, sizeof(T), MPI_BYTE, all.data(), sizeof(T), MPI_BYTE, handle);
  }

  /// Rank `root`'s value.
  template <class T>
  [[nodiscard]] T broadcast(T value, int root = 0) const {
    static_assert(std::is_trivially_copyable_v<T>);
    MPI_Bcast(&value, sizeof(T), MPI_BYTE, root, handle);
    return value;
  }

  [[nodiscard]] int ranks_on_this_machine() const;

  MPI_Comm handle = MPI_COMM_NULL;
  int rank = 0, ranks = 0;
};

/// False under MPI_THREAD_SINGLE, by which the program has promised MPI to run only one thread.
bool allows_threads();

/// Whether MPI says that it takes CUDA pointers. Only Open MPI can be asked.
bool is_cuda_aware();

}  // namespace tilefft::mpi
