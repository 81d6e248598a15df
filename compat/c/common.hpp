#pragma once

// What the functions of the C interface share: handles, failures, and arguments turned into C++.

#pragma GCC visibility push(default)
#include <tilefft.h>
#pragma GCC visibility pop

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <tilefft/descriptor.hpp>
#include <tilefft/error.hpp>

namespace tf = tilefft;

struct tilefft_queue : tf::queue {};
struct tilefft_event : tf::event {};

namespace tilefft::c {

/// Keeps the message of the exception in flight for tilefft_last_error.
tilefft_status current_failure() noexcept;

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
  if (pointer == nullptr) throw invalid_configuration(std::string(name) + " is null");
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

template <class Descriptor>
tilefft_status edit(Descriptor* descriptor, const auto& change) {
  return guarded([&] { change(need(descriptor, "the descriptor")); });
}

/// Stores what `find` returns.
template <class T>
tilefft_status give(T* result, const auto& find) {
  return guarded([&] {
    T& place = need(result, "the place for the result");
    place = find();
  });
}

void write_text(std::string_view whole, char* text, std::size_t capacity, std::size_t* length);

/// Stores the text that `find` returns, as snprintf would.
tilefft_status give_text(char* text, std::size_t capacity, std::size_t* length, const auto& find) {
  return guarded([&] { write_text(find(), text, capacity, length); });
}

/// The C constants for `choices` count up from `first`.
template <class T>
T choose(int value, int first, std::initializer_list<T> choices, const char* name) {
  if (value < first || value - first >= std::ssize(choices)) {
    throw invalid_configuration(std::to_string(value) + " is not a tilefft constant for " + name);
  }
  return choices.begin()[value - first];
}

direction direction_of(int value);
domain domain_of(int value);
scalar_type scalar_of(int value);
compilation compilation_of(int value);
std::vector<trigonometric_kind> kinds_of(const int* kinds, std::size_t rank);

/// One value for each axis.
template <class T>
std::vector<T> list_of(const T* values, std::size_t rank, const char* name) {
  if (rank > 64) throw invalid_configuration("the rank is above the limit of 64 axes");
  if (rank == 0) return {};
  const T* first = &need(values, name);
  return {first, first + rank};
}

/// An array on that kind of device. It is split unless `imaginary` is null.
output_data array_of(backend place, element_type type, const void* real,
                     const void* imaginary = nullptr);

compute_options options_of(const tilefft_call_options& given, backend place);

/// Calls `compute` with the options in C++'s form, and hands out its event if that is wanted.
void compute_with(const tilefft_call_options* given, backend place, const auto& compute) {
  if (given == nullptr) return static_cast<void>(compute(detail::no_options()));
  // The handle comes first, since nothing may fail once the work has been given.
  auto done = given->done != nullptr ? std::make_unique<tilefft_event>() : nullptr;
  const event end = compute(options_of(*given, place));
  if (!done) return;
  *done = {end};
  *given->done = done.release();
}

}  // namespace tilefft::c
