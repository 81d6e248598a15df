#include <algorithm>
#include <tuple>

#include <tilefft/convolution.hpp>

#include "common.hpp"

using namespace tilefft::c;

struct tilefft_convolution : tf::any_convolution_descriptor {};
struct tilefft_filter : tf::prepared_filter {};
struct tilefft_convolution_plan : tf::convolution_plan {
  tf::backend place;
  tf::element_type type;

  [[nodiscard]] tf::output_data array(const void* handle) const {
    return array_of(place, type, handle);
  }
};

tilefft_status tilefft_convolution_create(int precision, int domain, size_t rank,
                                          const size_t* lengths, const size_t* filter_lengths,
                                          tilefft_convolution** convolution) {
  return create(convolution, [&] {
    return tf::any_convolution_descriptor(scalar_of(precision), domain_of(domain),
                                          list_of(lengths, rank, "lengths"),
                                          list_of(filter_lengths, rank, "filter_lengths"));
  });
}

void tilefft_convolution_destroy(tilefft_convolution* convolution) { delete convolution; }

tilefft_status tilefft_convolution_set_mode(tilefft_convolution* convolution, int mode,
                                            int correlate) {
  return edit(convolution, [&](tf::any_convolution_descriptor& d) {
    using enum tf::convolution_mode;
    d.mode = choose(mode, TILEFFT_MODE_CIRCULAR, {circular, full, same, valid}, "a mode");
    d.correlate = correlate != 0;
  });
}

tilefft_status tilefft_convolution_set_batch(tilefft_convolution* convolution, size_t count,
                                             int filter_per_transform) {
  return edit(convolution, [&](auto& d) {
    d.number_of_transforms = count;
    d.filter_per_transform = filter_per_transform != 0;
  });
}

tilefft_status tilefft_convolution_set_input_layout(tilefft_convolution* convolution,
                                                    const int64_t* strides, int64_t distance,
                                                    int64_t offset) {
  return edit(convolution, [&](auto& d) {
    d.input_strides = list_of(strides, d.lengths.size(), "strides");
    d.input_distance = distance;
    d.input_offset = offset;
  });
}

tilefft_status tilefft_convolution_set_output_layout(tilefft_convolution* convolution,
                                                     const int64_t* strides, int64_t distance,
                                                     int64_t offset) {
  return edit(convolution, [&](auto& d) {
    d.output_strides = list_of(strides, d.lengths.size(), "strides");
    d.output_distance = distance;
    d.output_offset = offset;
  });
}

tilefft_status tilefft_convolution_set_scale(tilefft_convolution* convolution, double scale) {
  return edit(convolution, [&](auto& d) { d.scale = scale; });
}

tilefft_status tilefft_convolution_set_max_workspace_bytes(tilefft_convolution* convolution,
                                                           size_t bytes) {
  return edit(convolution, [&](auto& d) { d.max_workspace_bytes = bytes; });
}

tilefft_status tilefft_convolution_set_max_threads(tilefft_convolution* convolution, int threads) {
  return edit(convolution, [&](auto& d) { d.max_threads = threads; });
}

tilefft_status tilefft_convolution_get_output_lengths(const tilefft_convolution* convolution,
                                                      size_t lengths[]) {
  return guarded([&] {
    std::ranges::copy(need(convolution, "the descriptor").output_lengths(),
                      &need(lengths, "lengths"));
  });
}

tilefft_status tilefft_convolution_get_counts(const tilefft_convolution* convolution,
                                              size_t* input_count, size_t* output_count) {
  return guarded([&] {
    const tilefft_convolution& d = need(convolution, "the descriptor");
    std::tie(need(input_count, "input_count"), need(output_count, "output_count")) =
        std::pair(d.input_count(), d.output_count());
  });
}

tilefft_status tilefft_convolution_commit(const tilefft_convolution* convolution,
                                          const tilefft_queue* queue, int compilation,
                                          tilefft_convolution_plan** plan) {
  return create(plan, [&] {
    const tilefft_convolution& d = need(convolution, "the descriptor");
    const tf::queue& target = need(queue, "the queue");
    return tilefft_convolution_plan{d.commit(target, compilation_of(compilation)),
                                    target.device().backend(),
                                    {d.precision, d.domain == tf::domain::complex}};
  });
}

tilefft_status tilefft_convolution_plan_workspace_bytes(const tilefft_convolution_plan* plan,
                                                        size_t* bytes) {
  return give(bytes, [&] { return need(plan, "the plan").workspace_bytes(); });
}

tilefft_status tilefft_convolution_plan_explain(const tilefft_convolution_plan* plan, char* text,
                                                size_t capacity, size_t* length) {
  return give_text(text, capacity, length, [&] { return need(plan, "the plan").explain(); });
}

void tilefft_convolution_plan_destroy(tilefft_convolution_plan* plan) { delete plan; }

tilefft_status tilefft_filter_create(const tilefft_convolution_plan* plan, const void* taps,
                                     tilefft_filter** filter) {
  return create(filter, [&] {
    const tilefft_convolution_plan& p = need(plan, "the plan");
    return p.prepare_filter(p.array(taps));
  });
}

void tilefft_filter_destroy(tilefft_filter* filter) { delete filter; }

tilefft_status tilefft_convolve(const tilefft_convolution_plan* plan, const void* in,
                                const tilefft_filter* filter, void* out,
                                const tilefft_call_options* options) {
  return guarded([&] {
    const tilefft_convolution_plan& p = need(plan, "the plan");
    compute_with(options, p.place, [&](const tf::compute_options& chosen) {
      return p.compute(p.array(in), need(filter, "the filter"), p.array(out), chosen);
    });
  });
}
