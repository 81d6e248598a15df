#pragma GCC visibility push(default)
#include <tilefft.h>
#pragma GCC visibility pop

#include <array>
#include <cstdio>
#include <initializer_list>
#include <new>
#include <string>

#include <tilefft/descriptor.hpp>
#include <tilefft/error.hpp>

namespace tf = tilefft;

struct tilefft_queue : tf::queue {};
struct tilefft_buffer : tf::buffer<std::byte> {};
struct tilefft_descriptor : tf::any_descriptor {};
struct tilefft_plan : tf::plan {
  tf::element_type forward_type, backward_type;
  bool in_place;
};

namespace {

/// Of a fixed size, so that reporting a lack of memory needs none.
thread_local std::array<char, 2048> last_error{};

tilefft_status fail(tilefft_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

tilefft_status current_failure() noexcept {
  try {
    throw;
  } catch (const tf::invalid_configuration& error) {
    return fail(TILEFFT_INVALID_CONFIGURATION, error.what());
  } catch (const tf::unsupported_configuration& error) {
    return fail(TILEFFT_UNSUPPORTED_CONFIGURATION, error.what());
  } catch (const tf::out_of_memory& error) {
    return fail(TILEFFT_OUT_OF_MEMORY, error.what());
  } catch (const std::bad_alloc&) {
    return fail(TILEFFT_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const tf::device_error& error) {
    return fail(TILEFFT_DEVICE_ERROR, error.what());
  } catch (const std::exception& error) {
    return fail(TILEFFT_INTERNAL_ERROR, error.what());
  } catch (...) {
    return fail(TILEFFT_INTERNAL_ERROR, "an exception of an unknown type");
  }
}

tilefft_status guarded(const auto& body) noexcept {
  try {
    body();
    return TILEFFT_SUCCESS;
  } catch (...) {
    return current_failure();
  }
}

template <class T>
T& need(T* pointer, const char* name) {
  if (pointer == nullptr) throw tf::invalid_configuration(std::string(name) + " is null");
  return *pointer;
}

/// Stores a new handle, made of what `make` returns.
template <class Handle>
tilefft_status create(Handle** result, const auto& make) {
  return guarded([&] {
    Handle*& place = need(result, "the place for the new handle");
    place = new Handle{make()};
  });
}

tilefft_status edit(tilefft_descriptor* descriptor, const auto& change) {
  return guarded([&] { change(need(descriptor, "the descriptor")); });
}

/// The C constants for `choices` count up from `first`.
template <class T>
T choose(int value, int first, std::initializer_list<T> choices, const char* name) {
  if (value < first || value - first >= std::ssize(choices)) {
    throw tf::invalid_configuration(std::to_string(value) + " is not a tilefft constant for " +
                                    name);
  }
  return choices.begin()[value - first];
}

template <class T>
T& by_direction(int direction, T& forward, T& backward) {
  return *choose(direction, TILEFFT_FORWARD, {&forward, &backward}, "a direction");
}

tf::direction direction_of(int value) {
  using enum tf::direction;
  return choose(value, TILEFFT_FORWARD, {forward, backward}, "a direction");
}

tf::scalar_type scalar_of(int value) {
  using enum tf::scalar_type;
  return choose(value, TILEFFT_FLOAT32, {float32, float64, half, bfloat16}, "a scalar type");
}

template <class T>
std::vector<T> list_of(const T* values, std::size_t count, const char* name) {
  const T* first = &need(values, name);
  return {first, first + count};
}

tf::output_data array_of(const tf::plan& plan, tf::element_type type, const void* real,
                         const void* imaginary) {
  const auto part = [&](const void* handle, tf::element_type part_type) -> tf::output_data {
    void* const writable = const_cast<void*>(handle);
    if (plan.queue().device().backend() != tf::backend::opencl) return {writable, part_type};
    return {static_cast<_cl_mem*>(writable), part_type};
  };
  if (imaginary == nullptr) return part(real, type);
  return tf::split(part(real, {type.scalar}), part(imaginary, {type.scalar}));
}

}  // namespace

const char* tilefft_last_error() { return last_error.data(); }

tilefft_status tilefft_queue_create(const char* device, tilefft_queue** queue) {
  return create(queue, [&] {
    return tf::queue(device == nullptr ? tf::best_device() : tf::find_device(device));
  });
}

tilefft_status tilefft_queue_from_cuda_stream(void* stream, tilefft_queue** queue) {
  return create(queue,
                [&] { return tf::queue::from_cuda_stream(static_cast<CUstream_st*>(stream)); });
}

tilefft_status tilefft_queue_from_opencl_queue(void* native, tilefft_queue** queue) {
  return create(
      queue, [&] { return tf::queue::from_opencl_queue(static_cast<_cl_command_queue*>(native)); });
}

tilefft_status tilefft_queue_wait(const tilefft_queue* queue) {
  return guarded([&] { need(queue, "the queue").wait(); });
}

void tilefft_queue_destroy(tilefft_queue* queue) { delete queue; }

tilefft_status tilefft_buffer_create(const tilefft_queue* queue, size_t bytes,
                                     tilefft_buffer** buffer) {
  return create(buffer, [&] { return tf::buffer<std::byte>(need(queue, "the queue"), bytes); });
}

tilefft_status tilefft_buffer_write(tilefft_buffer* buffer, size_t offset, const void* from,
                                    size_t bytes) {
  return guarded([&] {
    need(buffer, "the buffer")
        .write({&need(static_cast<const std::byte*>(from), "the source"), bytes}, offset);
  });
}

tilefft_status tilefft_buffer_read(const tilefft_buffer* buffer, size_t offset, void* to,
                                   size_t bytes) {
  return guarded([&] {
    need(buffer, "the buffer")
        .read({&need(static_cast<std::byte*>(to), "the destination"), bytes}, offset);
  });
}

void* tilefft_buffer_native_handle(const tilefft_buffer* buffer) {
  return buffer == nullptr ? nullptr : buffer->native_handle();
}

void tilefft_buffer_destroy(tilefft_buffer* buffer) { delete buffer; }

tilefft_status tilefft_descriptor_create(int precision, int domain, size_t rank,
                                         const size_t* lengths, tilefft_descriptor** descriptor) {
  return create(descriptor, [&] {
    using enum tf::domain;
    if (rank > 64) throw tf::invalid_configuration("the rank is above the limit of 64 axes");
    return tf::any_descriptor(
        scalar_of(precision),
        choose(domain, TILEFFT_COMPLEX, {complex, real, trigonometric}, "a domain"),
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
    using enum tf::trigonometric_kind;
    std::vector<tf::trigonometric_kind> chosen;
    for (const int kind : list_of(kinds, d.lengths.size(), "kinds")) {
      chosen.push_back(choose(kind, TILEFFT_DCT1,
                              {dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4, to_halfcomplex,
                               from_halfcomplex, hartley},
                              "a kind"));
    }
    d.kinds = std::move(chosen);
    d.orthonormal = orthonormal != 0;
  });
}

tilefft_status tilefft_set_max_workspace_bytes(tilefft_descriptor* descriptor, size_t bytes) {
  return edit(descriptor, [&](auto& d) { d.max_workspace_bytes = bytes; });
}

tilefft_status tilefft_set_max_threads(tilefft_descriptor* descriptor, int threads) {
  return edit(descriptor, [&](auto& d) { d.max_threads = threads; });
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
  return create(plan, [&] {
    const tf::any_descriptor& d = need(descriptor, "the descriptor");
    return tilefft_plan{
        d.commit(need(queue, "the queue")),
        {d.forward_storage_type.value_or(d.precision), d.domain == tf::domain::complex},
        {d.backward_storage_type.value_or(d.precision), d.domain != tf::domain::trigonometric},
        d.placement == tf::placement::in_place};
  });
}

void tilefft_plan_destroy(tilefft_plan* plan) { delete plan; }

tilefft_status tilefft_compute(const tilefft_plan* plan, int direction, const void* in, void* out) {
  return tilefft_compute_split(plan, direction, in, nullptr, out, nullptr);
}

tilefft_status tilefft_compute_split(const tilefft_plan* plan, int direction, const void* in_real,
                                     const void* in_imaginary, void* out_real,
                                     void* out_imaginary) {
  return guarded([&] {
    const tilefft_plan& p = need(plan, "the plan");
    const tf::output_data in = array_of(p, by_direction(direction, p.forward_type, p.backward_type),
                                        in_real, in_imaginary);
    const tf::output_data out = array_of(
        p, by_direction(direction, p.backward_type, p.forward_type), out_real, out_imaginary);
    if (p.in_place && in_real == out_real && in_imaginary == out_imaginary) {
      p.compute(direction_of(direction), out);
    } else {
      p.compute(direction_of(direction), in, out);
    }
  });
}
