#include "steps.hpp"

#include <algorithm>

#include <tilefft/error.hpp>

#include "callbacks.hpp"
#include "mirror.hpp"

namespace tilefft::python {
namespace {

scalar_type precision_of(const array& values) {
  return values.type.scalar == scalar_type::float64 ? scalar_type::float64 : scalar_type::float32;
}

/// Gives the descriptor the layouts of the arrays of its two domains, and crops each array to the
/// part that the transform uses.
void set_layouts(any_descriptor& fields, const std::vector<std::size_t>& axes, array& forward,
                 array& backward) {
  const auto set_domain = [&](array& values, bool is_halved, auto& strides, auto& extents,
                              auto& offset, auto& storage) {
    bool is_padded = false;
    for (std::size_t d = 0; d < axes.size(); ++d) {
      const std::size_t length = fields.lengths.at(d);
      const std::size_t whole = is_halved && d + 1 == axes.size() ? length / 2 + 1 : length;
      auto& [count, stride] = values.axes.at(axes[d]);
      count = std::min(count, whole);
      is_padded = is_padded || count < whole;
      strides.push_back(stride);
    }
    if (is_padded) {
      for (const std::size_t axis : axes) extents.push_back(values.axes[axis].count);
    }
    offset = values.offset();
    if (values.type.scalar != fields.precision) storage = values.type.scalar;
  };
  set_domain(forward, false, fields.forward_strides, fields.forward_extents, fields.forward_offset,
             fields.forward_storage_type);
  set_domain(backward, fields.domain == domain::real, fields.backward_strides,
             fields.backward_extents, fields.backward_offset, fields.backward_storage_type);

  for (std::size_t d = forward.axes.size(); d-- > 0;) {
    const batch_axis batch{forward.axes[d].count, forward.axes[d].stride,
                           backward.axes.at(d).stride};
    if (batch.count == 1 || std::ranges::count(axes, d) > 0) continue;
    if (fields.forward_distance) {
      fields.outer_batches.push_back(batch);
    } else {
      fields.number_of_transforms = batch.count;
      fields.forward_distance = batch.forward_distance;
      fields.backward_distance = batch.backward_distance;
    }
  }
}

}  // namespace

transform transform::keeping(bool measure) const {
  transform copy(settings_);
  copy.keeps_ = true;
  copy.planning_ = measure ? planning::measure : planning::estimate;
  return copy;
}

std::string transform::explain() const { return kept_.value().committed.explain(kept_->way); }

std::size_t transform::workspace_bytes() const {
  return kept_.value().committed.workspace_bytes(kept_->way);
}

plan transform::plan_for(const any_descriptor& fields, direction way, const queue& target) {
  if (keeps_ && !kept_) kept_ = {fields, fields.commit(target), way};
  const bool is_kept =
      kept_ && kept_->fields == fields && kept_->committed.queue().device() == target.device();
  return is_kept ? kept_->committed : fields.commit(target);
}

bool transform::run(call& arrays) {
  array &in = arrays.in, &out = arrays.out;
  const bool in_place = in == out && settings_.domain != domain::real;
  if (!in_place && in.may_overlap(out)) return false;

  // The CPU is bound by arithmetic, so it computes half of a real array's spectrum and mirrors it.
  const bool is_mirrored = settings_.domain == domain::complex && !in.type.is_complex &&
                           out.type.scalar == precision_of(in) &&
                           arrays.target.device().backend() == backend::cpu;
  const direction way = is_mirrored ? direction::forward : settings_.way;
  const bool is_forward = way == direction::forward;
  any_descriptor fields(precision_of(in), is_mirrored ? domain::real : settings_.domain,
                        settings_.lengths);
  (is_forward ? fields.forward_scale : fields.backward_scale) = settings_.scale;
  fields.placement = in_place ? placement::in_place : placement::out_of_place;
  fields.max_threads = arrays.threads;
  fields.planning = planning_;

  const callbacks& fused = callbacks::of(fields.precision);
  if (settings_.kind) {
    fields.kinds = {*settings_.kind};
    fields.orthonormal = settings_.orthonormal;
    if (in.type.is_complex) {
      in = in.parts();
      out = out.parts();
    }
  } else if (!in.type.is_complex && (fields.domain == domain::complex || !is_forward)) {
    (is_forward ? fields.forward_load : fields.backward_load) = fused.to_complex;
  } else if (settings_.conjugate || way != settings_.way) {
    (is_forward ? fields.forward_store : fields.backward_load) = fused.conjugate;
  }
  set_layouts(fields, settings_.axes, is_forward ? in : out, is_forward ? out : in);

  const plan committed = plan_for(fields, way, arrays.target);
  const compute_options options{.queue = arrays.target};
  if (in_place) {
    committed.compute(way, out.data(), options);
  } else {
    committed.compute(way, in.data(), out.data(), options);
  }
  if (is_mirrored) mirror(out, settings_.axes, settings_.lengths.back());
  return true;
}

bool spectrogram::run(call& arrays) {
  array &in = arrays.in, &out = arrays.out;
  if (in.may_overlap(out) || arrays.weights.may_overlap(out)) return false;

  const auto [samples, stride] = in.axes.at(axis_);
  const std::size_t width = arrays.weights.axes.at(0).count;
  if (hop_ == 0 || width > samples) throw invalid_configuration("the signal holds no frame");
  in.axes[axis_] = {width, stride};
  in.axes.insert(in.axes.begin() + axis_,
                 {(samples - width) / hop_ + 1, stride * static_cast<std::int64_t>(hop_)});

  const bool is_complex = in.type.is_complex;
  any_descriptor fields(precision_of(in), is_complex ? domain::complex : domain::real, {length_});
  const callbacks& fused = callbacks::of(fields.precision);
  fields.forward_load = is_complex ? fused.window_complex : fused.window_real;
  fields.forward_store = fused.power;
  fields.max_threads = arrays.threads;
  set_layouts(fields, {axis_ + 1}, in, out);
  fields.commit(arrays.target)
      .compute_forward(in.data(), out.data(), {.load_arguments = {arrays.weights.data()}});
  return true;
}

bool convolution::run(call& arrays) {
  array &in = arrays.in, &out = arrays.out;
  const std::size_t filters = arrays.weights.axes.at(0).count;
  if (filters == 1) {  // The groups share it, so they can be the batch of one call.
    std::swap(in.axes.at(0), in.axes.at(1));
    std::swap(out.axes.at(0), out.axes.at(1));
  }

  any_convolution_descriptor fields(precision_of(in),
                                    in.type.is_complex ? domain::complex : domain::real, {}, {});
  fields.mode = mode_;
  fields.max_threads = arrays.threads;
  fields.filter_per_transform = filters > 1;
  fields.number_of_transforms = in.axes.at(1).count;
  fields.input_distance = in.axes[1].stride;
  fields.output_distance = out.axes.at(1).stride;
  fields.input_offset = in[0].offset();
  for (std::size_t d = 2; d < in.axes.size(); ++d) {
    fields.lengths.push_back(in.axes[d].count);
    fields.filter_lengths.push_back(arrays.weights.axes.at(d - 1).count);
    fields.input_strides.push_back(in.axes[d].stride);
    fields.output_strides.push_back(out.axes.at(d).stride);
  }

  const convolution_plan committed = fields.commit(arrays.target);
  const prepared_filter filter = committed.prepare_filter(arrays.weights.data());
  for (std::size_t group = 0; group < std::min(in.axes[0].count, out.axes[0].count); ++group) {
    committed.compute(in[group].data(), filter, out[group].data());
  }
  return true;
}

}  // namespace tilefft::python
