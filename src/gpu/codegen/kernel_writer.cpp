// The groups of a fused launch go in turns. In turn t, the first few take the next tiles of the
// first pass, the next few the tiles that the second pass has for turn t - lag, and so on. A device
// may start groups in any order, so each takes a ticket from a counter when it starts, and that is
// its number. It waits only for lower numbers, whose groups are therefore running or done.

#include "gpu/codegen/kernel_writer.hpp"

#include <algorithm>
#include <deque>

#include "gpu/codegen/stages.hpp"
#include "ir/index.hpp"
#include "ir/memory.hpp"
#include "ir/printer.hpp"
#include "math/factor.hpp"
#include "plan/layout.hpp"

namespace tilefft::gpu {
namespace {

using ir::value;
using planner::array_role;
using source = source_kind;

constexpr ir::interval any_count{1, planner::max_elements};

class kernel_writer {
 public:
  kernel_writer(kernel_scope& scope, const launch& run, const device_limits& limits)
      : scope_(scope),
        code_(scope.code),
        run_(run),
        limits_(limits),
        zero_(code_.integer(0)),
        piece_(zero_),
        piece_start_(run.passes.front().extents.size(), zero_) {}

  void write() {
    if (!run_.is_fused()) return write_only_tile();
    const value ticket = take_ticket();
    const value pieces = scope_.scalar({source::pieces}, ir::type::index, {1, ticket.range().high});
    const value place = ticket % run_.groups_per_turn();
    std::int64_t first = 0;
    for (std::size_t p = 0; p < run_.passes.size(); ++p) {
      const std::int64_t share = run_.share(p), tiles = run_.groups(p, run_.plan.tiles[p]);
      const value late = ticket / run_.groups_per_turn() - static_cast<std::int64_t>(p) * run_.lag;
      const value turn = clamp(late, 0, planner::max_elements);
      const value number = turn % run_.turns * share + clamp(place - first, 0, share - 1);
      code_.when(!(place < first) && place < first + share && !(late < 0) &&
                     turn / run_.turns < pieces && number < tiles,
                 [&] {
                   enter_piece(turn / run_.turns);
                   write_fused_tile(p, number);
                 });
      first += share;
    }
  }

 private:
  /// The number of groups that started before this one. It passes through the start of the tile.
  value take_ticket() {
    const value is_first = equals(code_.thread(), 0);
    const ir::pointer counter{workspace(), zero_}, slot{ir::none, zero_};
    const value taken = ir::atomic(limits_, ir::atomic_operation::add, counter,
                                   code_.integer(1, ir::type::uint32), is_first);
    code_.kernel().local_bytes = ir::widest_access;
    ir::store(slot, taken, is_first);
    code_.barrier();
    ir::node ticket =
        to_index(ir::load(slot, ir::type::uint32, scope_.always()), code_.group().range())
            .definition();
    code_.barrier();
    ticket.varying = false;  // So that it goes into the base address that threads share.
    return code_.intern(ticket);
  }

  /// Numbers the cells of a grid over a pass in the order of memory, and gives each dimension's
  /// cell. The open dimension comes last, so that its count is not needed.
  [[nodiscard]] std::vector<value> cells(value number, const planner::pass& step,
                                         const shape& counts, bool has_open) const {
    const int open = has_open ? scope_.plan.open_dimension : -1;
    std::vector<int> order = dimensions_by_speed(step.load);
    std::ranges::stable_sort(order, {}, [&](int d) {
      return std::pair(d == open, std::min(memory_rank(step.load, d), memory_rank(step.store, d)));
    });
    std::vector<value> cell(order.size());
    for (const int d : order) {
      cell[d] = d == open ? number : number % counts[d];
      number = number / counts[d];
    }
    return cell;
  }

  void enter_piece(value piece) {
    const planner::pass& step = run_.passes.front();
    shape counts(step.extents.size(), 1);
    for (int d = 0; d < std::ssize(counts); ++d) {
      if (run_.divides(d)) counts[d] = math::ceil_div(step.extents[d], run_.piece[d]);
    }
    piece_ = piece;
    piece_start_ = cells(piece, step, counts, true);
    for (std::size_t d = 0; d < counts.size(); ++d)
      piece_start_[d] = piece_start_[d] * run_.piece[d];
  }

  /// `may_miss` allows a number past the last tile, whose room is then 0.
  [[nodiscard]] tile_origin origin_of(std::size_t p, value number, bool may_miss) const {
    const planner::pass& step = run_.passes[p];
    const tile_plan& plan = run_.plan.tiles[p];
    const shape box = run_.box(p);
    shape counts(box.size(), 1);
    for (int d = 0; d < std::ssize(box); ++d) {
      if (!is_transformed(step, d)) counts[d] = math::ceil_div(box[d], plan.width(d));
    }
    tile_origin origin{cells(number, step, counts, !run_.is_fused()), {}};
    for (int d = 0; d < std::ssize(box); ++d) {
      const std::int64_t width = plan.width(d);
      const value within_box = origin.first[d] * width;
      origin.first[d] = piece_start_[d] + within_box;
      const bool open = d == scope_.plan.open_dimension;
      value room = code_.integer(width);
      if (open ? may_miss || (run_.is_fused() ? box[d] : 1) * width > 1
               : step.extents[d] % box[d] != 0 || box[d] % width != 0) {
        const value end = open ? scope_.scalar({source::round_extent}, ir::type::index, any_count)
                               : code_.integer(step.extents[d]);
        room = clamp(end - origin.first[d], 0, width);
      }
      if (run_.divides(d) && box[d] % width != 0) {
        const value in_piece = clamp(box[d] - within_box, 0, width);
        room = select(in_piece < room, in_piece, room);
      }
      origin.room.push_back(room);
    }
    return origin;
  }

  /// A ring of scratch holds each piece at the start of a slot.
  [[nodiscard]] side_access access(const planner::side& way, ir::usage usage) const {
    value shift = zero_;
    if (way.role == array_role::scratch && scope_.plan.scratch[way.index].slot_elements > 0) {
      shift = piece_ % run_.slots * scope_.plan.scratch[way.index].slot_elements;
      for (std::size_t d = 0; d < way.strides.size(); ++d) {
        shift = shift - piece_start_[d] * way.strides[d];
      }
    }
    return {scope_, way, usage, shift};
  }

  [[nodiscard]] int workspace() const {
    return scope_.pointer({source::array, static_cast<int>(array_role::scratch)});
  }
  [[nodiscard]] int counters() const {
    return code_.add_array({ir::type::int32, workspace(), ir::none, ir::usage::shared});
  }
  [[nodiscard]] value counter(value piece, std::size_t p) const {
    return piece * run_.passes.size() + p + launch::first_piece_counter;
  }
  [[nodiscard]] value is_leader() const { return equals(code_.thread(), run_.plan.threads - 1); }

  void wait_for(value piece, std::size_t p) const {
    code_.wait(counters(), counter(piece, p), code_.integer(run_.groups(p, run_.plan.tiles[p])),
               is_leader() && !(piece < 0));
  }

  [[nodiscard]] tile_context tile_at(std::size_t p, tile_origin origin) const {
    const planner::pass& step = run_.passes[p];
    const bool is_constant = step.load.role == array_role::input && !scope_.plan.in_place;
    const ir::usage load = p > 0                 ? ir::usage::shared
                           : run_.plan.stream_in ? ir::usage::streaming
                           : is_constant         ? ir::usage::read_only
                                                 : ir::usage::plain;
    const bool streams_out = p + 1 == run_.passes.size() && run_.plan.stream_out;
    return {scope_,
            step,
            run_.plan.tiles[p],
            limits_,
            std::move(origin),
            access(step.load, load),
            access(step.store, streams_out ? ir::usage::streaming : ir::usage::plain)};
  }

  void write_only_tile() const {
    const tile_context tile = tile_at(0, origin_of(0, code_.group(), false));
    write_stages(tile, 0, 1);
    if (run_.plan.prefetch) {
      // The group that takes this one's place is about one full device further on.
      const value successor = code_.group() + limits_.compute_units * run_.plan.resident;
      write_prefetch(tile_at(0, origin_of(0, successor, true)));
    }
    if (tile.box.stages.size() > 1) code_.barrier();
    write_stages(tile, 1, tile.box.stages.size());
  }

  /// A group counts itself done when its results are stored. One of the last pass counts when it
  /// has read its input, since the first pass waits for that before it reuses a slot of the ring.
  void write_fused_tile(std::size_t p, value number) const {
    // The last piece may overhang the data, and leave whole tiles with nothing to do.
    tile_origin origin = origin_of(p, number, false);
    value has_work = scope_.always();
    for (int d = 0; d < std::ssize(origin.room); ++d) {
      has_work = has_work && !(origin.room[d] < 1);
      origin.room[d] = clamp(origin.room[d], 1, run_.plan.tiles[p].width(d));
    }
    const tile_context tile = tile_at(p, std::move(origin));
    const std::size_t last = run_.passes.size() - 1, stages = tile.box.stages.size();
    const bool takes_slot = p == 0 && run_.slots > 0;

    if (p > 0) wait_for(piece_, p - 1);
    if (takes_slot && stages == 1) wait_for(piece_ - run_.slots, last);
    if (p > 0 || (takes_slot && stages == 1)) code_.barrier();
    code_.when(has_work, [&] { write_stages(tile, 0, 1); });
    if (takes_slot && stages > 1) wait_for(piece_ - run_.slots, last);
    code_.barrier();
    if (p == last && run_.slots > 0) code_.signal(counters(), counter(piece_, p), is_leader());
    code_.when(has_work, [&] { write_stages(tile, 1, stages); });
    if (p == last) return;
    if (stages > 1) code_.barrier();
    code_.signal(counters(), counter(piece_, p), is_leader());
  }

  static void write_stages(const tile_context& tile, std::size_t first, std::size_t end) {
    for (std::size_t s = first; s < end; ++s) {
      if (s > first) tile.scope.code.barrier();
      const auto write_stage = [&] {
        switch (tile.box.stages[s].kind) {
          case stage_kind::copy_in: return write_copy_in(tile);
          case stage_kind::copy_out: return write_copy_out(tile);
          default: return write_butterflies(tile, s);
        }
      };
      s == 0 ? write_stage() : tile.local.receive(write_stage);
    }
  }

  kernel_scope& scope_;
  ir::builder& code_;
  const launch& run_;
  const device_limits& limits_;
  value zero_, piece_;
  std::vector<value> piece_start_;
};

}  // namespace

written_program::written_program(const schedule& plan, const device_limits& limits,
                                 const ir::dialect& language, bool aligned) {
  std::deque<kernel_scope> scopes;
  for (const launch& run : plan.launches) {
    kernel_writer(scopes.emplace_back(plan, run, tables, aligned), run, limits).write();
  }
  tables.place();
  for (kernel_scope& scope : scopes) {
    const ir::kernel& code = scope.code.kernel();
    kernels.push_back({{code.name, print(code, language), code.threads,
                        static_cast<std::size_t>(code.local_bytes)},
                       std::move(scope.arguments)});
  }
}

}  // namespace tilefft::gpu
