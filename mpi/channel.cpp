#include "channel.hpp"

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

channel::channel(const communicator& ranks) : handle_(ranks.handle), rank_(ranks.rank) {
  requests_.reserve(2 * static_cast<std::size_t>(ranks.ranks));
}

void channel::allocate_staging(const queue& owner, std::size_t send_bytes,
                               std::size_t receive_bytes) {
  send_staging_.emplace(owner, send_bytes);
  receive_staging_.emplace(owner, receive_bytes);
}

void channel::download(const transfer& messages, const call_arrays& arrays) const {
  if (!send_staging_) return;
  for_each_run(messages.send, *send_staging_, arrays,
               [&](const output_data& array, std::span<std::byte> host, std::size_t first) {
                 read_bytes(arrays.queue, array, host, first);
               });
}

void channel::start(const transfer& messages, const call_arrays& arrays) {
  current_ = &messages;
  requests_.clear();
  // Counting in elements, not bytes, lets a message pass 2 GiB.
  const element_type element = arrays.type_at(messages.send.first);
  // One tag is enough: all ranks start their transfers in one order, and MPI keeps the order of the
  // messages between two ranks.
  constexpr int tag = 0;
  const auto post = [&](auto call, const transfer_side& side,
                        const std::optional<pinned_memory>& staging) {
    if (side.messages.empty()) return;
    auto* const first = staging ? staging->bytes().data() : arrays.pointer_to(side.first);
    // Each rank begins with its next neighbour, so that they do not all begin with rank 0.
    for (const bool above : {true, false}) {
      for (const message_run& run : side.messages) {
        if ((run.peer > rank_) != above || run.count == 0) continue;
        call(first + run.offset * size_of(element), run.count, datatype_of(element), run.peer, tag,
             handle_, &requests_.emplace_back());
      }
    }
  };
  post(MPI_Irecv, messages.receive, receive_staging_);
  post(MPI_Isend, messages.send, send_staging_);
}

bool channel::advance() {
  int done = 0;
  MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
  return done == 0;
}

void channel::wait() {
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
}

void channel::upload(const call_arrays& arrays) const {
  if (!receive_staging_) return;
  for_each_run(current_->receive, *receive_staging_, arrays,
               [&](const output_data& array, std::span<std::byte> host, std::size_t first) {
                 write_bytes(arrays.queue, array, host, first);
               });
}

}  // namespace tilefft::mpi
