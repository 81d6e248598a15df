#include "common.hpp"

#include <array>
#include <cstdio>
#include <new>

namespace tilefft::c {
namespace {

/// Of a fixed size, so that reporting a lack of memory needs none.
thread_local std::array<char, 2048> last_error{};

tilefft_status fail(tilefft_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

}  // namespace

tilefft_status current_failure() noexcept {
  try {
    throw;
  } catch (const invalid_configuration& error) {
    return fail(TILEFFT_INVALID_CONFIGURATION, error.what());
  } catch (const unsupported_configuration& error) {
    return fail(TILEFFT_UNSUPPORTED_CONFIGURATION, error.what());
  } catch (const out_of_memory& error) {
    return fail(TILEFFT_OUT_OF_MEMORY, error.what());
  } catch (const std::bad_alloc&) {
    return fail(TILEFFT_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const device_error& error) {
    return fail(TILEFFT_DEVICE_ERROR, error.what());
  } catch (const std::exception& error) {
    return fail(TILEFFT_INTERNAL_ERROR, error.what());
  } catch (...) {
    return fail(TILEFFT_INTERNAL_ERROR, "an exception of an unknown type");
  }
}

void write_text(std::string_view whole, char* text, std::size_t capacity, std::size_t* length) {
  if (capacity > 0) text[whole.copy(&need(text, "the place for the text"), capacity - 1)] = '\0';
  if (length != nullptr) *length = whole.size();
}

direction direction_of(int value) {
  using enum direction;
  return choose(value, TILEFFT_FORWARD, {forward, backward}, "a direction");
}

domain domain_of(int value) {
  using enum domain;
  return choose(value, TILEFFT_COMPLEX, {complex, real, trigonometric}, "a domain");
}

scalar_type scalar_of(int value) {
  using enum scalar_type;
  return choose(value, TILEFFT_FLOAT32, {float32, float64, half, bfloat16}, "a scalar type");
}

compilation compilation_of(int value) {
  using enum compilation;
  return choose(value, TILEFFT_IMMEDIATE, {immediate, deferred}, "a way of compilation");
}

std::vector<trigonometric_kind> kinds_of(const int* kinds, std::size_t rank) {
  using enum trigonometric_kind;
  std::vector<trigonometric_kind> chosen;
  for (const int kind : list_of(kinds, rank, "kinds")) {
    chosen.push_back(choose(
        kind, TILEFFT_DCT1,
        {dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4, to_halfcomplex, from_halfcomplex, hartley},
        "a kind"));
  }
  return chosen;
}

output_data array_of(backend place, element_type type, const void* real, const void* imaginary) {
  const auto part = [&](const void* handle, element_type part_type) -> output_data {
    void* const writable = const_cast<void*>(handle);
    if (place != backend::opencl) return {writable, part_type};
    return {static_cast<_cl_mem*>(writable), part_type};
  };
  if (imaginary == nullptr) return part(real, type);
  return split(part(real, {type.scalar}), part(imaginary, {type.scalar}));
}

compute_options options_of(const tilefft_call_options& given, backend place) {
  compute_options options;
  if (given.queue != nullptr) options.queue = *given.queue;
  for (std::size_t i = 0; i < given.wait_count; ++i) {
    options.wait_for.push_back(
        need((&need(given.wait_for, "wait_for"))[i], "an event of wait_for"));
  }
  if (given.workspace == nullptr) return options;
  // A cl_mem knows its own size.
  const element_type bytes{scalar_type::uint8};
  options.workspace = place == backend::opencl
                          ? array_of(place, bytes, given.workspace)
                          : output_data(given.workspace, bytes, given.workspace_bytes);
  return options;
}

}  // namespace tilefft::c

const char* tilefft_last_error() { return tf::c::last_error.data(); }

const char* tilefft_library_version() { return TILEFFT_VERSION; }
