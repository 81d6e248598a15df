#include "exchange.hpp"

#include <algorithm>

namespace tilefft::mpi {
namespace {

/// Chooses how each rank cuts its region.
class cutter {
 public:
  cutter(const problem& problem, const layout& from, const layout& to, const dimension_order& order,
         dimension_set transformed)
      : order_(order),
        transformed_(transformed),
        split_(split_dimension(from, to)),
        run_elements_(problem.run_elements) {
    // MPI counts elements in an int. Half its range leaves room for pieces that come out uneven.
    constexpr std::int64_t most_elements = std::int64_t{1} << 30;
    // So many pieces already hide all but a small part of an exchange.
    constexpr std::int64_t ample_pieces = 16;
    const auto pieces_of = [&](std::int64_t elements) {
      return (std::max(from.largest_count(), to.largest_count()) + elements - 1) / elements;
    };
    const auto peers = std::ssize(to.ranks_meeting(from.regions[from.largest_rank()]));
    const std::int64_t bytes = std::max(problem.piece_bytes, peers * problem.message_bytes);
    wanted_ = pieces_of(
        std::clamp<std::int64_t>(bytes / problem.element_bytes(from.is_real), 1, most_elements));
    enough_ = std::max(std::min(wanted_, ample_pieces), pieces_of(most_elements));
  }

  /// The slowest free dimension that gives enough pieces, or else the one that gives most. The
  /// split one is the last resort: each of its pieces would go to a few peers, while others wait.
  [[nodiscard]] int dimension(const region& all) const {
    int best = 0;
    for (const int d : order_) {
      if (transformed_[d] || d == split_) continue;
      if (pieces(all, d) >= enough_) return d;
      if (pieces(all, d) > pieces(all, best)) best = d;
    }
    return pieces(all, best) > 1 ? best : split_.value_or(best);
  }

  [[nodiscard]] std::int64_t pieces(const region& all, int d) const {
    const bool fastest = packed_strides(all.extents, order_)[d] == 1;
    return std::min(wanted_, all.extents[d] / (fastest ? run_elements_ : 1));
  }

 private:
  dimension_order order_;
  dimension_set transformed_;
  std::optional<int> split_;
  std::int64_t run_elements_, wanted_, enough_;
};

}  // namespace

std::vector<piece> cut_exchange(const problem& problem, const layout& from, const layout& to,
                                const dimension_order& order, dimension_set transformed, int rank) {
  const cutter rule(problem, from, to, order, transformed);
  std::vector<int> cuts;
  std::int64_t count = 1;
  for (const region& each : from.regions) {
    cuts.push_back(rule.dimension(each));
    count = std::max(count, rule.pieces(each, cuts.back()));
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
