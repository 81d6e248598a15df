// Writes the outline of a kernel: which tile a group takes, its stages and their barriers.
//
// In a launch of one pass, the group's index names its tile. In a fused launch, a group waits for
// the results of other groups. A device may start groups in any order, so each takes a ticket from
// an atomic counter when it starts, and the ticket names its pass and its tile (see `launch` in
// schedule/schedule.hpp). A group waits only for groups with lower tickets. Those have started, so
// they are running or done, and the wait cannot deadlock.

#include "gpu/codegen/kernel_writer.hpp"

#include <algorithm>
#include <deque>

#include "gpu/codegen/cache_hints.hpp"
#include "gpu/codegen/stages.hpp"
#include "ir/contraction.hpp"
#include "ir/index.hpp"
#include "ir/memory.hpp"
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
  kernel_writer(kernel_scope& scope, const launch& launch, const device_limits& limits)
      : scope_(scope),
        code_(scope.code),
        launch_(launch),
        limits_(limits),
        zero_(code_.integer(0)),
        piece_(zero_),
        piece_start_(launch.passes.front().extents.size(), zero_) {}

  void write() { launch_.is_fused() ? write_fused() : write_single_pass(); }

 private:
  /// Decodes the ticket, in one branch for each pass. A group with no tile takes none of them.
  void write_fused() {
    const value ticket = take_ticket();
    const value pieces = scope_.scalar({source::pieces}, ir::type::index, {1, ticket.range().high});
    const value in_band = ticket % launch_.band_size();
    std::int64_t first = 0;  // Where the groups of pass p start within a band.
    for (std::size_t p = 0; p < launch_.passes.size(); ++p) {
      const std::int64_t count = launch_.groups_per_band(p), bands = launch_.bands_per_piece;
      const std::int64_t tiles = launch_.groups(p, launch_.recipe.tiles[p]);
      // `lagged` counts the bands since pass p started. The clamps change no value that is
      // used; they tell the IR the ranges that hold inside the branch.
      const value lagged =
          ticket / launch_.band_size() - static_cast<std::int64_t>(p) * launch_.lag;
      const value band = clamp(lagged, 0, planner::max_elements);
      const value tile_in_piece = band % bands * count + clamp(in_band - first, 0, count - 1);
      code_.when(!(in_band < first) && in_band < first + count && !(lagged < 0) &&
                     band / bands < pieces && tile_in_piece < tiles,
                 [&] {
                   enter_piece(band / bands);
                   write_fused_tile(p, tile_in_piece);
                 });
      first += count;
    }
  }

  /// The number of groups that started before this one. Thread 0 takes it, and gives it to the
  /// others through the start of shared memory, which the tile does not use yet.
  value take_ticket() {
    const value is_first = equals(code_.thread(), 0);
    const ir::pointer counter{workspace(), zero_}, broadcast{ir::none, zero_};
    const value taken = ir::atomic(limits_, ir::atomic_operation::add, counter,
                                   code_.integer(1, ir::type::uint32), is_first);
    code_.kernel().local_bytes = ir::widest_access;
    ir::store(broadcast, taken, is_first);
    code_.barrier();
    ir::node ticket =
        to_index(ir::load(broadcast, ir::type::uint32, scope_.always()), code_.group().range())
            .definition();
    code_.barrier();
    ticket.varying = false;  // It is uniform, so it can go into the base address of all threads.
    return code_.intern(ticket);
  }

  /// The position of a tile or a piece in a grid with these counts, from its number.
  /// Consecutive numbers are neighbours in memory. The dynamic dimension is the outermost, so its
  /// count is not needed, unless the lines of the batch must follow each other to share a table.
  [[nodiscard]] std::vector<value> grid_position(value number, const planner::pass& pass,
                                                 const shape& counts, bool has_dynamic) const {
    const int dynamic = has_dynamic ? scope_.schedule.dynamic_dimension : -1;
    const bool shares_table =
        !launch_.is_fused() && reads_long_table(pass, scope_.schedule.precision, limits_);
    const int dynamic_place = shares_table ? -1 : 1;  // Inside all the others, or outside.
    ordering order = dimensions_by_stride(pass.load);
    std::ranges::stable_sort(order, {}, [&](int d) {
      return std::pair(d == dynamic ? dynamic_place : 0,
                       std::min(stride_rank(pass.load, d), stride_rank(pass.store, d)));
    });
    std::vector<value> cell(order.size());
    for (const int d : order) {
      if (counts_frames(d) || (d == dynamic && shares_table)) {
        // An index divides only by a constant, so this takes plain integers.
        const std::int64_t width = launch_.recipe.tiles.front().width(d);
        const value count = ((d == dynamic ? chunk_extent() : frames()) + (width - 1)) / width;
        const auto by_count = [&](ir::operation op, std::int64_t most) {
          return to_index(
              code_.apply(op, convert(number, ir::type::uint32), convert(count, ir::type::uint32)),
              {0, most});
        };
        cell[d] = by_count(ir::operation::remainder, count.range().high - 1);
        number = by_count(ir::operation::divide, number.range().high);
        continue;
      }
      cell[d] = d == dynamic ? number : number % counts[d];
      // Even an unused quotient would let the batch size change the names of later variables.
      if (d != dynamic) number = number / counts[d];
    }
    return cell;
  }

  /// Whether this dimension's extent is the variable number of frames.
  [[nodiscard]] bool counts_frames(int dimension) const {
    return dimension == scope_.schedule.frame_dimension && !launch_.is_fused();
  }
  [[nodiscard]] value chunk_extent() const {
    return scope_.scalar({source::chunk_extent}, ir::type::index, any_count);
  }
  [[nodiscard]] value frames() const {
    const schedule& schedule = scope_.schedule;
    return scope_.variable(launch_.passes.front().extents[schedule.frame_dimension],
                           {1, schedule.most_frames});
  }

  void enter_piece(value piece) {
    const planner::pass& pass = launch_.passes.front();
    shape counts(pass.extents.size(), 1);
    for (int d = 0; d < std::ssize(counts); ++d) {
      if (launch_.divides(d)) counts[d] = math::ceil_div(pass.extents[d], launch_.piece[d]);
    }
    piece_ = piece;
    piece_start_ = grid_position(piece, pass, counts, true);
    for (std::size_t d = 0; d < counts.size(); ++d)
      piece_start_[d] = piece_start_[d] * launch_.piece[d];
  }

  /// The origin of tile `number` of pass p, within the current piece. `may_overrun` allows a number
  /// past the last tile, which then has no valid position.
  [[nodiscard]] tile_origin origin_of(std::size_t p, value number, bool may_overrun) const {
    const planner::pass& pass = launch_.passes[p];
    const tile_recipe& recipe = launch_.recipe.tiles[p];
    const shape extents = launch_.extents_in_piece(p);
    shape counts(extents.size(), 1);
    for (int d = 0; d < std::ssize(extents); ++d) {
      if (!is_transformed(pass, d)) counts[d] = math::ceil_div(extents[d], recipe.width(d));
    }
    tile_origin origin{grid_position(number, pass, counts, !launch_.is_fused()), {}};
    for (int d = 0; d < std::ssize(extents); ++d) {
      const std::int64_t width = recipe.width(d);
      const value in_piece_start = origin.first[d] * width;
      origin.first[d] = piece_start_[d] + in_piece_start;
      const bool dynamic = d == scope_.schedule.dynamic_dimension;
      value valid = code_.integer(width);
      // The number of valid positions stays a constant unless a tile can overhang the data.
      if (counts_frames(d)) {
        if (width > 1) valid = clamp(frames() - origin.first[d], 0, width);
      } else if (dynamic ? may_overrun || (launch_.is_fused() ? extents[d] : 1) * width > 1
                         : pass.extents[d] % extents[d] != 0 || extents[d] % width != 0) {
        const value end = dynamic ? chunk_extent() : code_.integer(pass.extents[d]);
        valid = clamp(end - origin.first[d], 0, width);
      }
      // A tile can also overhang its piece.
      if (launch_.divides(d) && extents[d] % width != 0) {
        const value in_piece = clamp(extents[d] - in_piece_start, 0, width);
        valid = select(in_piece < valid, in_piece, valid);
      }
      origin.valid.push_back(valid);
    }
    return origin;
  }

  [[nodiscard]] bool is_in_ring(const planner::side& side) const {
    return side.role == array_role::scratch &&
           scope_.schedule.scratch[side.index].slot_elements > 0;
  }

  /// The accesses through a side. In a ring, they are shifted from the piece's position in the full
  /// array to the start of its slot.
  [[nodiscard]] side_access access(const planner::side& side, ir::usage usage) const {
    value shift = zero_;
    if (is_in_ring(side)) {
      shift = piece_ % launch_.ring_slots * scope_.schedule.scratch[side.index].slot_elements;
      for (std::size_t d = 0; d < side.strides.size(); ++d) {
        shift = shift - piece_start_[d] * side.strides[d];
      }
    }
    return {scope_, side, usage, shift};
  }

  [[nodiscard]] int workspace() const {
    return scope_.pointer({source::array, static_cast<int>(array_role::scratch)});
  }
  [[nodiscard]] int counters() const {
    return code_.add_array({ir::type::int32, workspace(), ir::none, ir::usage::shared});
  }
  /// The counter of the finished tiles of pass p in a piece.
  [[nodiscard]] value counter(value piece, std::size_t p) const {
    return piece * launch_.passes.size() + p + launch::first_piece_counter;
  }
  /// The one thread that waits for counters and adds to them. Barriers extend that to the group.
  [[nodiscard]] value is_leader() const {
    return equals(code_.thread(), launch_.recipe.threads - 1);
  }

  /// Spins until pass p has finished all its tiles in a piece. A negative piece needs no wait.
  void wait_for(value piece, std::size_t p) const {
    code_.wait(counters(), counter(piece, p),
               code_.integer(launch_.groups(p, launch_.recipe.tiles[p])),
               is_leader() && !(piece < 0));
  }

  [[nodiscard]] tile_context tile_at(std::size_t p, tile_origin origin) const {
    const planner::pass& pass = launch_.passes[p];
    const bool is_constant = pass.load.role == array_role::input && !scope_.schedule.in_place;
    // A later pass loads what other SMs have just stored, so it must not use a stale line of L1.
    const ir::usage load = p > 0                      ? ir::usage::shared
                           : launch_.recipe.stream_in ? ir::usage::streaming
                           : is_constant              ? ir::usage::read_only
                                                      : ir::usage::plain;
    const bool streams_out = p + 1 == launch_.passes.size() && launch_.recipe.stream_out;
    return {scope_,
            pass,
            launch_.recipe.tiles[p],
            limits_,
            std::move(origin),
            access(pass.load, load),
            access(pass.store, streams_out ? ir::usage::streaming : ir::usage::plain)};
  }

  void write_single_pass() const {
    const value tile_number = code_.group() / launch_.recipe.tiles.front().groups;
    const tile_context context = tile_at(0, origin_of(0, tile_number, false));
    write_stages(context, 0, 1);
    if (launch_.recipe.prefetch) {
      // The tile that starts as this one ends is about one wave further on. A nearer one still
      // arrives in time, and waits less in L2, where it competes with any data that is not
      // streamed.
      const int wave = limits_.compute_units * launch_.recipe.resident / context.tile.groups;
      const int ahead = wave - wave / (launch_.recipe.stream_in ? 4 : 2);
      write_prefetch(tile_at(0, origin_of(0, tile_number + ahead, true)));
    }
    if (context.tile.stages.size() > 1) write_barrier(context, 1);
    write_stages(context, 1, context.tile.stages.size());
    // A group's memory must last until the others have read it.
    if (context.tile.spans_cluster(context.tile.stages.back())) {
      code_.cluster_barrier(ir::cluster_event::arrival);
    }
  }

  /// The barrier before stage s.
  static void write_barrier(const tile_context& context, std::size_t s) {
    using enum ir::cluster_event;
    const tile& tile = context.tile;
    ir::builder& code = context.scope.code;
    if (tile.spans_cluster(tile.stages[s - 1])) return code.cluster_barrier(pushes);
    const bool pulls = s + 1 == tile.stages.size() && tile.spans_cluster(tile.stages[s]);
    pulls ? code.cluster_barrier(own_memory) : code.barrier();
  }

  /// A group of a later pass waits until the pass before it has finished the piece. It adds 1 to
  /// its own counter when its results are stored.
  ///
  /// With a ring, the first pass must also wait, before it stores, until the last pass has read the
  /// piece that had the slot before. So the last pass counts a tile as soon as it has loaded that,
  /// or else once it has discarded that too.
  void write_fused_tile(std::size_t p, value number) const {
    // The last piece may overhang the data, and leave whole tiles with nothing to do.
    tile_origin origin = origin_of(p, number, false);
    value has_work = scope_.always();
    for (int d = 0; d < std::ssize(origin.valid); ++d) {
      has_work = has_work && !(origin.valid[d] < 1);
      origin.valid[d] = clamp(origin.valid[d], 1, launch_.recipe.tiles[p].width(d));
    }
    const tile_context context = tile_at(p, std::move(origin));
    const std::size_t last = launch_.passes.size() - 1, stages = context.tile.stages.size();
    const bool fills_ring = p == 0 && launch_.ring_slots > 0;

    if (p > 0) wait_for(piece_, p - 1);
    // Only the last stage stores, so the wait for a slot can follow the loads if there are several.
    if (fills_ring && stages == 1) wait_for(piece_ - launch_.ring_slots, last);
    if (p > 0 || (fills_ring && stages == 1)) code_.barrier();
    code_.when(has_work, [&] { write_stages(context, 0, 1); });
    if (fills_ring && stages > 1) wait_for(piece_ - launch_.ring_slots, last);
    code_.barrier();
    const bool frees_slot = p == last && launch_.ring_slots > 0;
    const bool discards = frees_slot && launch_.discards_ring && is_in_ring(context.pass.load);
    if (frees_slot && !discards) code_.signal(counters(), counter(piece_, p), is_leader());
    code_.when(has_work, [&] {
      if (discards) write_discard(context);
      write_stages(context, 1, stages);
    });
    if (p == last && !discards) return;
    if (stages > 1 || discards) code_.barrier();
    code_.signal(counters(), counter(piece_, p), is_leader());
  }

  /// Stages `first` to `end` - 1, with barriers between them.
  static void write_stages(const tile_context& context, std::size_t first, std::size_t end) {
    for (std::size_t s = first; s < end; ++s) {
      if (s > first) write_barrier(context, s);
      const auto write_stage = [&] {
        switch (context.tile.stages[s].kind) {
          case stage_kind::copy_in: return write_copy_in(context);
          case stage_kind::copy_out: return write_copy_out(context);
          case stage_kind::multiply_bins: return write_multiply_bins(context, s);
          case stage_kind::pack: return write_pack(context);
          case stage_kind::unpack: return write_unpack(context);
          case stage_kind::forward:
          case stage_kind::multiply:
          case stage_kind::inverse: return write_butterflies(context, s);
        }
      };
      s == 0 ? write_stage() : context.shared.receive(write_stage);
    }
  }

  kernel_scope& scope_;
  ir::builder& code_;
  const launch& launch_;
  const device_limits& limits_;
  value zero_, piece_;
  std::vector<value> piece_start_;
};

}  // namespace

written_program::written_program(const schedule& schedule, const device_limits& limits,
                                 bool aligned) {
  std::deque<kernel_scope> scopes;
  for (const launch& launch : schedule.launches) {
    kernel_scope& scope = scopes.emplace_back(schedule, launch, aligned, tables);
    kernel_writer(scope, launch, limits).write();
    ir::contract(scope.code.kernel());
  }
  tables.place();
  for (kernel_scope& scope : scopes) {
    kernels.push_back({std::move(scope.code.kernel()), std::move(scope.arguments)});
  }
}

}  // namespace tilefft::gpu
