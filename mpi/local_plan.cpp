#include "local_plan.hpp"

#include <algorithm>

namespace tilefft::mpi {
namespace {

/// A copy is a transform of length 1. For reals that is a DCT-II, which doubles its element.
tilefft::any_descriptor describe(const local_pass& pass, const pass_settings& settings,
                                 direction way, const call_arrays& arrays) {
  const view& forward = way == direction::forward ? pass.from : pass.to;
  const view& backward = way == direction::forward ? pass.to : pass.from;
  tilefft::any_descriptor fields(arrays.precision,
                                 forward.first.is_real ? domain::real : domain::complex, {});
  for (int d = 0; d < dimensions; ++d) {
    const auto extent = static_cast<std::size_t>(forward.extents[d]);
    if (pass.axes[d]) {
      fields.lengths.push_back(extent);
      fields.forward_strides.push_back(forward.strides[d]);
      fields.backward_strides.push_back(backward.strides[d]);
    } else if (extent > 1) {
      fields.outer_batches.push_back({extent, forward.strides[d], backward.strides[d]});
    }
  }
  std::sort(fields.outer_batches.begin(), fields.outer_batches.end(),
            [](auto& a, auto& b) { return a.backward_distance < b.backward_distance; });
  if (pass.axes.none()) fields.lengths = {1};
  if (backward.first.is_real) {
    fields.domain = domain::trigonometric;
    fields.kinds = {trigonometric_kind::dct2};
    fields.forward_scale = 0.5;
  }
  // Each element goes through exactly one pass along the last axis.
  if (pass.axes[last_dimension]) fields.forward_scale = fields.backward_scale = settings.scale;
  if (pass.from.first == pass.to.first) fields.placement = placement::in_place;
  if (!arrays.has_pointers()) {
    fields.forward_offset = forward.first.offset;
    fields.backward_offset = backward.first.offset;
  }
  fields.max_threads = settings.max_threads;
  return fields;
}

/// On the CPU, the DCT would take twenty times as long as this.
template <class Scalar>
void copy_reals(const local_pass& pass, const call_arrays& arrays) {
  dimension_order order = row_major;
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return pass.to.strides[a] > pass.to.strides[b]; });
  const auto copy = [&](const auto& self, int level, const Scalar* from, Scalar* to) -> void {
    const int d = order[level];
    const std::int64_t count = pass.to.extents[d];
    const std::int64_t from_step = pass.from.strides[d], to_step = pass.to.strides[d];
    if (level < last_dimension) {
      for (std::int64_t i = 0; i < count; ++i) {
        self(self, level + 1, from + i * from_step, to + i * to_step);
      }
    } else {
      for (std::int64_t i = 0; i < count; ++i) to[i * to_step] = from[i * from_step];
    }
  };
  copy(copy, 0, reinterpret_cast<const Scalar*>(arrays.pointer_to(pass.from.first)),
       reinterpret_cast<Scalar*>(arrays.pointer_to(pass.to.first)));
}

}  // namespace

local_plan::local_plan(const local_pass& pass, const pass_settings& settings,
                       const call_arrays& arrays)
    : pass_(pass), way_(pass.axes.any() ? settings.way : direction::forward) {
  const bool copies_reals = pass.from.first.is_real && pass.to.first.is_real;
  if (copies_reals && arrays.queue.device().backend() == backend::cpu) return;
  plan_ = describe(pass, settings, way_, arrays).commit(arrays.queue);
  plan_->prepare(way_);
}

event local_plan::run(const call_arrays& arrays) const {
  if (!plan_) {
    (arrays.precision == scalar_type::float32 ? copy_reals<float> : copy_reals<double>)(pass_,
                                                                                        arrays);
    return {};
  }
  compute_options options;
  if (pass_.spare) options.workspace = arrays.data_at({*pass_.spare});
  const output_data to = arrays.data_at(pass_.to.first);
  if (pass_.from.first == pass_.to.first) return plan_->compute(way_, to, options);
  return plan_->compute(way_, arrays.data_at(pass_.from.first), to, options);
}

std::size_t local_plan::workspace_bytes() const { return plan_ ? plan_->workspace_bytes(way_) : 0; }

}  // namespace tilefft::mpi
