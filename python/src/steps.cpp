#include "steps.hpp"

#include <algorithm>

#include <tilefft/error.hpp>

#include "callbacks.hpp"

namespace tilefft::python {
namespace {

scalar_type precision_of(const array& values) {
  return values.type.scalar == scalar_type::float64 ? scalar_type::float64 : scalar_type::float32;
}

}  // namespace

transform transform::keeping(bool measure) const {
  transform copy(settings_);
  copy.keeps_ = true;
  copy.planning_ = measure ? planning::measure : planning::estimate;
  return copy;
}

std::string transform::explain() const {
  return kept_.value().committed.explain(settings_.direction);
}

std::size_t transform::workspace_bytes() const {
  return kept_.value().committed.workspace_bytes(settings_.direction);
}

plan transform::plan_for(const any_descriptor& fields, const queue& target) {
  if (keeps_ && !kept_) kept_ = {fields, fields.commit(target, settings_.direction)};
  const bool is_kept =
      kept_ && kept_->fields == fields && kept_->committed.queue().device() == target.device();
  return is_kept ? kept_->committed
                 : fields.commit(target, settings_.direction, compilation::deferred);
}

bool transform::run(call& arrays) {
  array &in = arrays.in, &out = arrays.out;
  const bool in_place = in == out && settings_.domain != domain::real;
  if (!in_place && in.may_overlap(out)) return false;

  // SciPy takes the cosine or sine transform of complex data part by part.
  if (settings_.domain == domain::trigonometric && in.type.is_complex) {
    in = in.parts();
    out = out.parts();
  }
  any_descriptor fields = settings_.describe(in.layout(), out.layout());
  fields.placement = in_place ? placement::in_place : placement::out_of_place;
  fields.max_threads = arrays.threads;
  fields.planning = planning_;

  const plan committed = plan_for(fields, arrays.target);
  const compute_options options{.queue = arrays.target};
  if (in_place) {
    committed.compute(settings_.direction, out.data(), options);
  } else {
    committed.compute(settings_.direction, in.data(), out.data(), options);
  }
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
  const array_transform frames{.domain = is_complex ? domain::complex : domain::real,
                               .axes = {static_cast<int>(axis_) + 1},
                               .lengths = {length_}};
  array_layout spectra = out.layout();
  spectra.type.is_complex = true;  // Until the store takes their power.
  any_descriptor fields = frames.describe(in.layout(), spectra);
  const callbacks& fused = callbacks::of(fields.precision);
  fields.forward_load = is_complex ? fused.window_complex : fused.window_real;
  fields.forward_store = fused.power;
  fields.max_threads = arrays.threads;
  fields.commit(arrays.target, direction::forward, compilation::deferred)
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

  const convolution_plan committed = fields.commit(arrays.target, compilation::deferred);
  const prepared_filter filter = committed.prepare_filter(arrays.weights.data());
  for (std::size_t group = 0; group < std::min(in.axes[0].count, out.axes[0].count); ++group) {
    committed.compute(in[group].data(), filter, out[group].data());
  }
  return true;
}

}  // namespace tilefft::python
