// Descriptors of transforms, and their plans.

#include <tuple>

#include "common.hpp"

using namespace tilefft::c;

struct tilefft_descriptor : tf::any_descriptor {};
struct tilefft_plan : tf::plan {
  tf::backend place;
  tf::element_type forward_type, backward_type;
  bool in_place;
};

namespace {

template <class T>
T& by_direction(int direction, T& forward, T& backward) {
  return direction_of(direction) == tf::direction::forward ? forward : backward;
}

/// `how` is the rest of the arguments of commit.
tilefft_plan committed(const tilefft_descriptor* descriptor, const tilefft_queue* queue,
                       auto... how) {
  const tf::any_descriptor& d = need(descriptor, "the descriptor");
  const tf::queue& target = need(queue, "the queue");
  return {d.commit(target, how...),
          target.device().backend(),
          {d.forward_storage_type.value_or(d.precision),
           d.domain == tf::domain::complex && !d.forward_is_real},
          {d.backward_storage_type.value_or(d.precision),
           d.domain != tf::domain::trigonometric && !d.backward_is_real},
          d.placement == tf::placement::in_place};
}

}  // namespace

tilefft_status tilefft_descriptor_create(int precision, int domain, size_t rank,
                                         const size_t* lengths, tilefft_descriptor** descriptor) {
  return create(descriptor, [&] {
    return tf::any_descriptor(scalar_of(precision), domain_of(domain),
                              list_of(lengths, rank, "lengths"));
  });
}

void tilefft_descriptor_destroy(tilefft_descriptor* descriptor) { delete descriptor; }

tilefft_status tilefft_set_number_of_transforms(tilefft_descriptor* descriptor, size_t count) {
  return edit(descriptor, [&](auto& d) { d.number_of_transforms = count; });
}

tilefft_status tilefft_add_outer_batch(tilefft_descriptor* descriptor, size_t count,
                                       int64_t forward_distance, int64_t backward_distance) {
  return edit(descriptor, [&](auto& d) {
    d.outer_batches.push_back({count, forward_distance, backward_distance});
  });
}

tilefft_status tilefft_set_strides(tilefft_descriptor* descriptor, int direction,
                                   const int64_t* strides) {
  return edit(descriptor, [&](auto& d) {
    by_direction(direction, d.forward_strides, d.backward_strides) =
        list_of(strides, d.lengths.size(), "strides");
  });
}

tilefft_status tilefft_set_distance(tilefft_descriptor* descriptor, int direction,
                                    int64_t distance) {
  return edit(descriptor, [&](auto& d) {
    by_direction(direction, d.forward_distance, d.backward_distance) = distance;
  });
}

tilefft_status tilefft_set_offset(tilefft_descriptor* descriptor, int direction, int64_t offset) {
  return edit(descriptor, [&](auto& d) {
    by_direction(direction, d.forward_offset, d.backward_offset) = offset;
  });
}

tilefft_status tilefft_set_scale(tilefft_descriptor* descriptor, int direction, double scale) {
  return edit(descriptor,
              [&](auto& d) { by_direction(direction, d.forward_scale, d.backward_scale) = scale; });
}

tilefft_status tilefft_set_extents(tilefft_descriptor* descriptor, int direction,
                                   const size_t* extents) {
  return edit(descriptor, [&](auto& d) {
    by_direction(direction, d.forward_extents, d.backward_extents) =
        list_of(extents, d.lengths.size(), "extents");
  });
}

tilefft_status tilefft_set_storage_type(tilefft_descriptor* descriptor, int direction, int type) {
  return edit(descriptor, [&](auto& d) {
    by_direction(direction, d.forward_storage_type, d.backward_storage_type) = scalar_of(type);
  });
}

tilefft_status tilefft_set_is_real(tilefft_descriptor* descriptor, int direction, int is_real) {
  return edit(descriptor, [&](auto& d) {
    by_direction(direction, d.forward_is_real, d.backward_is_real) = is_real != 0;
  });
}

tilefft_status tilefft_set_conjugate_spectrum(tilefft_descriptor* descriptor, int conjugate) {
  return edit(descriptor, [&](auto& d) { d.conjugate_spectrum = conjugate != 0; });
}

tilefft_status tilefft_set_placement(tilefft_descriptor* descriptor, int placement) {
  return edit(descriptor, [&](tf::any_descriptor& d) {
    using enum tf::placement;
    d.placement = choose(placement, TILEFFT_IN_PLACE, {in_place, out_of_place}, "a placement");
  });
}

tilefft_status tilefft_set_complex_storage(tilefft_descriptor* descriptor, int storage) {
  return edit(descriptor, [&](tf::any_descriptor& d) {
    using enum tf::complex_storage;
    d.complex_storage = choose(storage, TILEFFT_INTERLEAVED, {interleaved, split}, "a storage");
  });
}

tilefft_status tilefft_set_kinds(tilefft_descriptor* descriptor, const int* kinds,
                                 int orthonormal) {
  return edit(descriptor, [&](tf::any_descriptor& d) {
    d.kinds = kinds_of(kinds, d.lengths.size());
    d.orthonormal = orthonormal != 0;
  });
}

tilefft_status tilefft_set_max_workspace_bytes(tilefft_descriptor* descriptor, size_t bytes) {
  return edit(descriptor, [&](auto& d) { d.max_workspace_bytes = bytes; });
}

tilefft_status tilefft_set_max_threads(tilefft_descriptor* descriptor, int threads) {
  return edit(descriptor, [&](auto& d) { d.max_threads = threads; });
}

tilefft_status tilefft_set_planning(tilefft_descriptor* descriptor, int planning) {
  return edit(descriptor, [&](tf::any_descriptor& d) {
    using enum tf::planning;
    d.planning = choose(planning, TILEFFT_ESTIMATE, {estimate, measure}, "a way of planning");
  });
}

tilefft_status tilefft_get_counts(const tilefft_descriptor* descriptor, int direction,
                                  size_t* input_count, size_t* output_count) {
  return guarded([&] {
    const tf::any_descriptor& d = need(descriptor, "the descriptor");
    const tf::direction chosen = direction_of(direction);
    std::tie(need(input_count, "input_count"), need(output_count, "output_count")) =
        std::pair(d.input_count(chosen), d.output_count(chosen));
  });
}

tilefft_status tilefft_commit(const tilefft_descriptor* descriptor, const tilefft_queue* queue,
                              tilefft_plan** plan) {
  return create(plan, [&] { return committed(descriptor, queue); });
}

tilefft_status tilefft_commit_direction(const tilefft_descriptor* descriptor,
                                        const tilefft_queue* queue, int direction, int compilation,
                                        tilefft_plan** plan) {
  return create(plan, [&] {
    return committed(descriptor, queue, direction_of(direction), compilation_of(compilation));
  });
}

tilefft_status tilefft_plan_prepare(const tilefft_plan* plan, int direction) {
  return guarded([&] { need(plan, "the plan").prepare(direction_of(direction)); });
}

tilefft_status tilefft_plan_workspace_bytes(const tilefft_plan* plan, int direction,
                                            size_t* bytes) {
  return give(bytes,
              [&] { return need(plan, "the plan").workspace_bytes(direction_of(direction)); });
}

tilefft_status tilefft_plan_explain(const tilefft_plan* plan, int direction, char* text,
                                    size_t capacity, size_t* length) {
  return give_text(text, capacity, length,
                   [&] { return need(plan, "the plan").explain(direction_of(direction)); });
}

void tilefft_plan_destroy(tilefft_plan* plan) { delete plan; }

tilefft_status tilefft_compute(const tilefft_plan* plan, int direction, const void* in, void* out) {
  return tilefft_compute_with(plan, direction, in, nullptr, out, nullptr, nullptr);
}

tilefft_status tilefft_compute_split(const tilefft_plan* plan, int direction, const void* in_real,
                                     const void* in_imaginary, void* out_real,
                                     void* out_imaginary) {
  return tilefft_compute_with(plan, direction, in_real, in_imaginary, out_real, out_imaginary,
                              nullptr);
}

tilefft_status tilefft_compute_with(const tilefft_plan* plan, int direction, const void* in,
                                    const void* in_imaginary, void* out, void* out_imaginary,
                                    const tilefft_call_options* options) {
  return guarded([&] {
    const tilefft_plan& p = need(plan, "the plan");
    const tf::direction way = direction_of(direction);
    const bool is_forward = way == tf::direction::forward;
    const tf::output_data from =
        array_of(p.place, is_forward ? p.forward_type : p.backward_type, in, in_imaginary);
    const tf::output_data to =
        array_of(p.place, is_forward ? p.backward_type : p.forward_type, out, out_imaginary);
    const bool is_one_array = p.in_place && in == out && in_imaginary == out_imaginary;
    compute_with(options, p.place, [&](const tf::compute_options& chosen) {
      return is_one_array ? p.compute(way, to, chosen) : p.compute(way, from, to, chosen);
    });
  });
}
