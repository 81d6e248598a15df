#include "communicator.hpp"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <array>
#include <cstdint>
#include <cstdio>
#include <new>

#include <tilefft/error.hpp>

#include "support/message.hpp"

namespace tilefft::mpi {
namespace {

bool is_running() {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

/// An exception as plain bytes. Making one allocates nothing, so it works when memory has run out.
struct error_record {
  enum { invalid, unsupported, memory, device, other } kind = other;
  std::size_t bytes = 0;
  std::array<char, 4096> text{};
};

error_record record_of(const std::exception_ptr& failure) {
  error_record record;
  const auto note = [&](auto kind, const char* text) {
    record.kind = kind;
    std::snprintf(record.text.data(), record.text.size(), "%s", text);
  };
  try {
    std::rethrow_exception(failure);
  } catch (const invalid_configuration& thrown) {
    note(error_record::invalid, thrown.what());
  } catch (const unsupported_configuration& thrown) {
    note(error_record::unsupported, thrown.what());
  } catch (const out_of_memory& thrown) {
    note(error_record::memory, thrown.what());
    record.bytes = thrown.bytes();
  } catch (const std::bad_alloc&) {
    note(error_record::memory, "the host has too little memory");
  } catch (const device_error& thrown) {
    note(error_record::device, thrown.what());
  } catch (const std::exception& thrown) {
    note(error_record::other, thrown.what());
  } catch (...) {
    note(error_record::other, "an exception of an unknown type");
  }
  return record;
}

}  // namespace

communicator::communicator(MPI_Comm given) {
  if (!is_running()) {
    throw invalid_configuration(
        "MPI is not running; commit between MPI_Init_thread and MPI_Finalize");
  }
  int joins_groups = 0;
  if (given != MPI_COMM_NULL) MPI_Comm_test_inter(given, &joins_groups);
  if (given == MPI_COMM_NULL || joins_groups != 0) {
    throw invalid_configuration(
        "communicator is null or an intercommunicator; give an intracommunicator");
  }
  if (MPI_Comm_dup(given, &handle) != MPI_SUCCESS) throw error("MPI_Comm_dup failed");
  MPI_Comm_set_errhandler(handle, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(handle, &rank);
  MPI_Comm_size(handle, &ranks);
}

communicator::~communicator() {
  if (is_running()) MPI_Comm_free(&handle);
}

void communicator::rethrow_together(const std::exception_ptr& failure) const {
  int lowest = failure ? rank : ranks;
  MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, handle);
  if (lowest == ranks) return;
  const error_record record = broadcast(failure ? record_of(failure) : error_record(), lowest);
  const std::string text = message("rank ", lowest, ": ", record.text.data());
  switch (record.kind) {
    case error_record::invalid: throw invalid_configuration(text);
    case error_record::unsupported: throw unsupported_configuration(text);
    case error_record::memory: throw out_of_memory(text, record.bytes);
    case error_record::device: throw device_error(text);
    case error_record::other: throw error(text);
  }
}

int communicator::ranks_on_this_machine() const {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(handle, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int count = 0;
  MPI_Comm_size(machine, &count);
  MPI_Comm_free(&machine);
  return count;
}

bool allows_threads() {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  return level >= MPI_THREAD_FUNNELED;
}

// The macro says that the function exists; its value is that of the MPI that this was built with.
#ifdef MPIX_CUDA_AWARE_SUPPORT
bool is_cuda_aware() {
  // Open MPI 4 says yes if it was built with CUDA, even where this variable has turned that off.
  const auto is_turned_on = [] {
    int threads = 0, index = 0, count = 0;
    std::int64_t value = 1;  // A bool or an int goes in the low bytes.
    MPI_Query_thread(&threads);
    if (MPI_T_init_thread(threads, &threads) != MPI_SUCCESS) return false;
    MPI_T_cvar_handle variable{};
    if (MPI_T_cvar_get_index("opal_cuda_support", &index) == MPI_SUCCESS &&
        MPI_T_cvar_handle_alloc(index, nullptr, &variable, &count) == MPI_SUCCESS) {
      MPI_T_cvar_read(variable, &value);
      MPI_T_cvar_handle_free(&variable);
    }
    MPI_T_finalize();
    return value != 0;
  };
  static const bool answer = MPIX_Query_cuda_support() == 1 && is_turned_on();
  return answer;
}
#else
bool is_cuda_aware() { return false; }
#endif

}  // namespace tilefft::mpi
