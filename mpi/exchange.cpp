#include "exchange.hpp"

#include <algorithm>

namespace tilefft::mpi {
namespace {

/// MPI counts elements in an int. Half its range leaves room for pieces that come out uneven.
constexpr std::int64_t most_piece_elements = std::int64_t{1} << 30;

std::int64_t wanted_pieces(const problem& task, const layout& from, const layout& to) {
  const auto peers = std::ssize(to.ranks_meeting(from.regions[from.largest_rank()]));
  const std::int64_t bytes = std::max(task.piece_bytes, peers * task.message_bytes);
  const std::int64_t elements =
      std::clamp<std::int64_t>(bytes / task.element_bytes(from.is_real), 1, most_piece_elements);
  return (std::max(from.largest_count(), to.largest_count()) + elements - 1) / elements;
}

/// The slowest free dimension that gives enough pieces, or else the longest. The split one is the
/// last resort: each of its pieces would go to a few of the peers, while the others wait.
int cut_dimension(const region& whole, std::int64_t pieces, const dimension_order& order,
                  dimension_set transformed, std::optional<int> split) {
  int longest = 0;
  for (const int d : order) {
    if (transformed[d] || d == split) continue;
    if (whole.extents[d] >= pieces) return d;
    if (whole.extents[d] > whole.extents[longest]) longest = d;
  }
  return whole.extents[longest] > 1 ? longest : split.value_or(longest);
}

}  // namespace

std::vector<piece> cut_exchange(const problem& task, const layout& from, const layout& to,
                                const dimension_order& order, dimension_set transformed, int rank) {
  const std::int64_t wanted = wanted_pieces(task, from, to);
  const std::optional<int> split = split_dimension(from, to);
  std::vector<int> cuts;
  std::int64_t count = 1;
  for (const region& each : from.regions) {
    cuts.push_back(cut_dimension(each, wanted, order, transformed, split));
    count = std::max(count, std::min(wanted, each.extents[cuts.back()]));
  }

  const std::vector<int> receivers = to.ranks_meeting(from.regions[rank]);
  const std::vector<int> senders = from.ranks_meeting(to.regions[rank]);
  std::vector<piece> pieces(count);
  for (std::int64_t i = 0; i < count; ++i) {
    const auto source = [&](int of) { return part_of(from.regions[of], cuts[of], i, count); };
    const auto add = [&](std::vector<block>& blocks, int peer, int sender, int receiver) {
      const region both = intersection(source(sender), to.regions[receiver]);
      if (!both.empty()) blocks.push_back({peer, both});
    };
    pieces[i].source = source(rank);
    for (const int peer : receivers) add(pieces[i].outgoing, peer, rank, peer);
    for (const int peer : senders) add(pieces[i].incoming, peer, peer, rank);
  }
  return pieces;
}

}  // namespace tilefft::mpi
