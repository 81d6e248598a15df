#include "pipeline.hpp"

#include <algorithm>
#include <climits>

#include <tilefft/error.hpp>

#include "support/message.hpp"

namespace tilefft::mpi {
namespace {

/// The steps of one piece.
struct piece_steps {
  std::vector<local_pass> pack, unpack;
  transfer_side send, receive;
  /// Moves the block that the rank keeps out of an array that the unpacking will overwrite.
  std::vector<local_pass> relay;
  /// The elements that it takes of the arrays that it sends from and receives into.
  std::int64_t sent = 0, received = 0;
};

void add_message(transfer_side& side, int peer, const address& first, std::int64_t count) {
  const std::int64_t offset = first.offset - side.first.offset;
  if (offset + count > INT_MAX) {
    throw unsupported_configuration(message(
        "a piece of an exchange has ", offset + count,
        " elements or more, past MPI's limit of 2^31 - 1; use more ranks, or lower piece_bytes"));
  }
  side.messages.push_back({peer, static_cast<int>(offset), static_cast<int>(count)});
}

/// Returns where the block that the rank keeps is afterwards.
stored pack(const pipeline& job, const piece& part, piece_steps& steps) {
  transfer_side& send = steps.send;
  const stored packed_piece{part.source, job.order, send.first};
  const bool fused = job.packed.any();
  if (fused && !part.source.empty()) {
    steps.pack.push_back(make_pass(job.source, packed_piece, part.source, job.packed));
  }
  stored kept = job.source;
  for (const auto& [peer, where] : part.outgoing) {
    if (peer == job.rank && !fused && job.ring) continue;
    const stored run{where, job.order,
                     fused ? packed_piece.at(where).first : send.first + steps.sent};
    steps.sent += where.count();
    if (!fused) steps.pack.push_back(make_pass(job.source, run, where));
    if (peer == job.rank) {
      kept = run;
    } else {
      add_message(send, peer, run.first, where.count());
    }
  }
  return kept;
}

void unpack(const pipeline& job, const piece& part, const stored& kept, piece_steps& steps) {
  transfer_side& receive = steps.receive;
  for (const auto& [peer, where] : part.incoming) {
    const bool stays = peer == job.rank && kept.first.array != job.target.first.array;
    const stored run = stays ? kept : stored{where, job.order, receive.first + steps.received};
    steps.unpack.push_back(make_pass(run, job.target, where, job.unpacked));
    if (stays) continue;
    steps.received += where.count();
    if (peer == job.rank) {
      steps.relay.push_back(make_pass(kept, run, where));
    } else {
      add_message(receive, peer, run.first, where.count());
    }
  }
}

piece_steps steps_of(const pipeline& job, const piece& part, address send, address receive) {
  piece_steps steps;
  steps.send.first = send;
  steps.receive.first = receive;
  unpack(job, part, pack(job, part, steps), steps);
  return steps;
}

/// Where a ring's pieces lie: those that leave, and then those that arrive.
struct ring_slots {
  explicit ring_slots(const pipeline& job)
      : slots(std::min<std::int64_t>(channel_count, job.pieces.size())) {
    constexpr std::int64_t line = 16;  // Slots start on cache lines.
    for (const piece& part : job.pieces) {
      const piece_steps steps = steps_of(job, part, {*job.ring}, {*job.ring});
      sent = std::max(sent, (steps.sent + line - 1) / line * line);
      received = std::max(received, (steps.received + line - 1) / line * line);
    }
  }

  std::int64_t slots, sent = 0, received = 0;
};

void append(std::vector<step>& steps, const std::vector<local_pass>& passes) {
  steps.insert(steps.end(), passes.begin(), passes.end());
}

/// Piece i travels while piece i - 1 is unpacked and piece i + 1 is packed.
void add_overlapped(const std::vector<piece_steps>& parts, std::vector<step>& steps) {
  const auto channel = [](std::size_t i) { return static_cast<int>(i % channel_count); };
  for (std::size_t i = 0; i <= parts.size(); ++i) {
    if (i < parts.size()) {
      append(steps, parts[i].pack);
      steps.emplace_back(transfer{parts[i].send, parts[i].receive, channel(i)});
    }
    if (i > 0) {
      steps.emplace_back(arrival{channel(i - 1)});
      append(steps, parts[i - 1].unpack);
    }
  }
}

/// Gives the first piece all the packing, and the last all the unpacking.
void separate_phases(std::vector<piece_steps>& parts) {
  std::vector<local_pass> pack, unpack;
  const auto take = [&](std::vector<local_pass> piece_steps::*passes,
                        std::vector<local_pass>& all) {
    for (piece_steps& part : parts) {
      all.insert(all.end(), (part.*passes).begin(), (part.*passes).end());
      (part.*passes).clear();
    }
  };
  take(&piece_steps::pack, pack);
  take(&piece_steps::relay, pack);
  take(&piece_steps::unpack, unpack);
  parts.front().pack = std::move(pack);
  parts.back().unpack = std::move(unpack);
}

}  // namespace

std::int64_t pipeline::ring_count() const {
  const ring_slots sizes(*this);
  return sizes.slots * (sizes.sent + sizes.received);
}

void pipeline::add_steps(std::vector<step>& steps) const {
  const bool is_real = target.first.is_real;
  std::vector<piece_steps> parts;
  parts.reserve(pieces.size());
  if (ring) {
    const ring_slots sizes(*this);
    const address send{*ring, 0, is_real}, receive = send + sizes.slots * sizes.sent;
    for (const piece& part : pieces) {
      const std::int64_t slot = std::ssize(parts) % channel_count;
      parts.push_back(
          steps_of(*this, part, send + slot * sizes.sent, receive + slot * sizes.received));
    }
  } else {
    // Messages may land on the source, since all of it has been packed by then.
    address send{other_work_array(source.first.array), 0, is_real};
    address receive{other_work_array(send.array), 0, is_real};
    for (const piece& part : pieces) {
      parts.push_back(steps_of(*this, part, send, receive));
      send.offset += parts.back().sent;
      receive.offset += parts.back().received;
    }
    separate_phases(parts);
  }
  add_overlapped(parts, steps);
}

bool can_fuse_packing(const std::vector<piece>& pieces, const region& source, dimension_set axes,
                      const dimension_order& order) {
  for (const piece& part : pieces) {
    const shape strides = packed_strides(part.source.extents, order);
    for (const block& out : part.outgoing) {
      const shape packed = packed_strides(out.where.extents, order);
      for (int d = 0; d < dimensions; ++d) {
        if (axes[d] && part.source.extents[d] != source.extents[d]) return false;
        if (out.where.extents[d] > 1 && packed[d] != strides[d]) return false;
      }
    }
  }
  return true;
}

}  // namespace tilefft::mpi
