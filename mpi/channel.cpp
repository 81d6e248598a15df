#include "channel.hpp"

#include <algorithm>

namespace tilefft::mpi {
namespace {

MPI_Datatype datatype_of(element_type type) {
  const bool single = type.scalar == scalar_type::float32;
  if (type.is_complex) return single ? MPI_C_FLOAT_COMPLEX : MPI_C_DOUBLE_COMPLEX;
  return single ? MPI_FLOAT : MPI_DOUBLE;
}

/// Calls copy(the array, bytes of the staging, their place in the array) for each run of adjacent
/// messages. That leaves out the block that the rank keeps.
template <class Copy>
void for_each_run(const transfer_side& side, const pinned_memory& staging,
                  const call_arrays& arrays, const Copy& copy) {
  const std::size_t element_bytes = size_of(arrays.type_at(side.first));
  for (auto next = side.messages.begin(); next != side.messages.end();) {
    const int first = next->offset;
    int end = first;
    for (; next != side.messages.end() && next->offset == end; ++next) end += next->count;
    copy(arrays.data_at({side.first.array}),
         staging.bytes().subspan(first * element_bytes, (end - first) * element_bytes),
         arrays.bytes_before(side.first + first));
  }
}

}  // namespace

channel::channel(const communicator& ranks)
    : handle_(ranks.handle),
      send_{std::vector<int>(ranks.ranks), std::vector<int>(ranks.ranks)},
      receive_(send_) {}

void channel::stage(const queue& owner, std::size_t send_bytes, std::size_t receive_bytes) {
  send_.staging.emplace(owner, send_bytes);
  receive_.staging.emplace(owner, receive_bytes);
}

void* channel::endpoint::prepare(const transfer_side& side, const call_arrays& arrays) {
  std::fill(counts.begin(), counts.end(), 0);
  std::fill(offsets.begin(), offsets.end(), 0);
  for (const message_run& run : side.messages) {
    counts[run.peer] = run.count;
    offsets[run.peer] = run.offset;
  }
  // An empty side could start where the other does, which Open MPI would take for MPI_IN_PLACE.
  if (side.messages.empty()) return nullptr;
  return staging ? staging->bytes().data() : arrays.pointer_to(side.first);
}

void channel::download(const transfer& messages, const call_arrays& arrays) const {
  if (!send_.staging) return;
  for_each_run(messages.send, *send_.staging, arrays,
               [&](const output_data& array, std::span<std::byte> host, std::size_t first) {
                 read_bytes(arrays.queue, array, host, first);
               });
}

void channel::start(const transfer& messages, const call_arrays& arrays) {
  current_ = &messages;
  const void* const from = send_.prepare(messages.send, arrays);
  void* const to = receive_.prepare(messages.receive, arrays);
  // Counting in elements, not bytes, lets a message pass 2 GiB.
  MPI_Datatype type = datatype_of(arrays.type_at(messages.send.first));
  MPI_Ialltoallv(from, send_.counts.data(), send_.offsets.data(), type, to, receive_.counts.data(),
                 receive_.offsets.data(), type, handle_, &request_);
}

bool channel::advance() {
  int done = 0;
  MPI_Test(&request_, &done, MPI_STATUS_IGNORE);
  return done == 0;
}

void channel::wait() { MPI_Wait(&request_, MPI_STATUS_IGNORE); }

void channel::upload(const call_arrays& arrays) const {
  if (!receive_.staging) return;
  for_each_run(current_->receive, *receive_.staging, arrays,
               [&](const output_data& array, std::span<std::byte> host, std::size_t first) {
                 write_bytes(arrays.queue, array, host, first);
               });
}

}  // namespace tilefft::mpi
