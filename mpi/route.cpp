#include "route.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

namespace tilefft::mpi {
namespace {

/// Makes dimension `joined` whole and cuts `split` in its place, with exchanges only among ranks
/// whose regions lie in a row. That turns slabs into slabs, and pencils or bricks into pencils.
/// Nothing if the regions do not lie in rows.
std::optional<layout> swap_cut(layout held, const region& grid, int joined, int split) {
  std::map<std::pair<shape, shape>, std::vector<region*>> rows;  // By their starts and extents.
  for (region& each : held.regions) {
    if (each.empty()) continue;
    region row = each;
    row.start[joined] = 0;
    row.extents[joined] = grid.extents[joined];
    rows[{row.start, row.extents}].push_back(&each);
  }
  for (const auto& [key, members] : rows) {
    const region row{key.first, key.second};
    std::int64_t count = 0;
    for (const region* member : members) count += member->count();
    if (count < row.count()) return std::nullopt;
    for (std::int64_t i = 0; i < std::ssize(members); ++i) {
      *members[i] = part_of(row, split, i, std::ssize(members));
    }
  }
  return held;
}

/// Tries every sequence of layouts in which each transforms another axis, so at most three.
class search {
 public:
  explicit search(const problem& task) : task_(task) {
    dimension_set axes;
    for (int d = 1; d < dimensions; ++d) {
      axes[d] = task.common.grid.extents[d] > 1 || d == last_dimension;
    }
    visit(task.forward.where, axes, 0);
  }

  std::vector<stop> best;

 private:
  /// The real axis comes first.
  static dimension_set ready(const layout& held, dimension_set left) {
    const dimension_set whole = held.whole();
    return held.is_real && !whole[last_dimension] ? dimension_set() : whole & left;
  }

  void visit(const layout& held, dimension_set left, double cost) {
    if (cost >= least_cost_) return;
    const dimension_set axes = ready(held, left);
    const std::int64_t bins = task_.common.backward_grid().extents[last_dimension];
    const layout after = held.is_real && axes.any() ? held.with_rows(bins, false) : held;
    left &= ~axes;
    path_.push_back({held, after, axes});
    if (left.none() && (task_.common.transposed || after == task_.backward.where)) {
      least_cost_ = cost;
      best = path_;
    } else {
      for (const layout& next : choices(after, left)) {
        visit(next, left, cost + exchange_cost(after, next));
      }
    }
    path_.pop_back();
  }

  [[nodiscard]] std::vector<layout> choices(const layout& held, dimension_set left) const {
    std::vector<layout> found = even_layouts(held);
    std::erase_if(found, [&](const layout& next) { return ready(next, left).none(); });
    // The largest region sets the memory that a rank needs, so it must be near the least.
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    for (const layout& next : found) least = std::min(least, next.largest_count());
    std::erase_if(found,
                  [&](const layout& next) { return next.largest_count() > least + least / 4; });

    const layout& output = task_.backward.where;
    if (!task_.common.transposed && (left & ~output.whole()).none()) {
      const std::int64_t length = task_.common.grid.extents[last_dimension];
      found.insert(found.begin(), held.is_real ? output.with_rows(length, true) : output);
    }
    return found;
  }

  /// Slabs and pencils, and those that are near to `held`.
  [[nodiscard]] std::vector<layout> even_layouts(const layout& held) const {
    const region grid = held.is_real ? task_.common.grid : task_.common.backward_grid();
    const int ranks = static_cast<int>(held.regions.size());
    const dimension_set whole = held.whole();
    std::vector<layout> found;
    const auto add = [&](layout next) {
      if (std::find(found.begin(), found.end(), next) == found.end()) {
        found.push_back(std::move(next));
      }
    };
    for (int d = 1; d < dimensions; ++d) {
      for (int joined = 1; joined < dimensions; ++joined) {
        if (joined == d || whole[joined]) continue;
        if (std::optional<layout> next = swap_cut(held, grid, joined, d)) add(std::move(*next));
      }
    }
    for (int d = 1; d < dimensions; ++d) {
      layout slabs{{}, held.is_real}, pencils{{}, held.is_real};
      for (int rank = 0; rank < ranks; ++rank) {
        slabs.regions.push_back(part_of(grid, d, rank, ranks));
        pencils.regions.push_back(pencil_of(grid, d, rank, ranks));
      }
      add(std::move(slabs));
      add(std::move(pencils));
    }
    return found;
  }

  /// In bytes on the network, for the busiest rank: what it sends or receives, a start for each
  /// message, and a trip through its own memory, which is taken to be twice as fast.
  [[nodiscard]] double exchange_cost(const layout& from, const layout& to) const {
    constexpr double start_bytes = 32 << 10;
    std::int64_t moved = 0;
    for (std::size_t rank = 0; rank < from.regions.size(); ++rank) {
      const region &before = from.regions[rank], &after = to.regions[rank];
      const std::int64_t kept = intersection(before, after).count();
      moved = std::max(moved, std::max(before.count(), after.count()) - kept);
    }
    const std::int64_t bytes = (moved + to.largest_count() / 2) * task_.element_bytes(from.is_real);
    const std::size_t peers = to.ranks_meeting(from.regions[from.largest_rank()]).size();
    return static_cast<double>(bytes) + start_bytes * static_cast<double>(peers);
  }

  const problem& task_;
  std::vector<stop> path_;
  double least_cost_ = std::numeric_limits<double>::infinity();
};

void move_to_front(dimension_order& order, int dimension) {
  auto* const place = std::find(order.begin(), order.end(), dimension);
  std::rotate(order.begin(), place, place + 1);
}

}  // namespace

route find_route(const problem& task) {
  route path{search(task).best, task.forward, task.backward};
  if (task.common.transposed) {
    path.output = {path.stops.back().departure, task.forward.orders};
    if (path.stops.size() > 1) {
      dimension_order order = message_orders(path).back();
      move_to_front(order, 0);  // In a user's array, the batch is the slowest.
      path.output.orders.assign(path.output.orders.size(), order);
    }
  }
  return path;
}

route reversed(route forward) {
  std::reverse(forward.stops.begin(), forward.stops.end());
  for (stop& each : forward.stops) std::swap(each.arrival, each.departure);
  std::swap(forward.input, forward.output);
  return forward;
}

std::optional<int> split_dimension(const layout& from, const layout& to) {
  const dimension_set split = from.whole() & ~to.whole();
  for (int d = 1; d < dimensions; ++d) {
    if (split[d]) return d;
  }
  return std::nullopt;
}

std::vector<dimension_order> message_orders(const route& path) {
  dimension_order order = path.input.orders[path.input.where.largest_rank()];
  std::vector<dimension_order> orders;
  for (std::size_t i = 0; i + 1 < path.stops.size(); ++i) {
    const auto split = split_dimension(path.stops[i].departure, path.stops[i + 1].arrival);
    move_to_front(order, 0);  // Or the batch would end up the fastest.
    if (split) move_to_front(order, *split);
    orders.push_back(order);
  }
  return orders;
}

}  // namespace tilefft::mpi
