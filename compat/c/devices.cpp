// Devices, and their queues, events and memory.

#include "common.hpp"

using namespace tilefft::c;

struct tilefft_buffer : tf::buffer<std::byte> {};

namespace {

tf::device device_of(const char* id) {
  return id == nullptr ? tf::best_device() : tf::find_device(id);
}

tf::info::value answer_of(const char* id, const char* query) {
  const tf::device device = device_of(id);
  const auto found = device.all_info().find(&need(query, "the query"));
  if (found == device.all_info().end()) {
    throw tf::unsupported_configuration(device.id() + " has no answer to the query " + query);
  }
  return found->second;
}

}  // namespace

tilefft_status tilefft_device_count(size_t* count) {
  return give(count, [] { return tf::devices().size(); });
}

tilefft_status tilefft_device_id(size_t index, char* text, size_t capacity, size_t* length) {
  return give_text(text, capacity, length, [&] {
    const std::vector<tf::device> all = tf::devices();
    if (index >= all.size()) {
      throw tf::invalid_configuration("the index is " + std::to_string(index) +
                                      ", and the count of devices " + std::to_string(all.size()));
    }
    return all[index].id();
  });
}

tilefft_status tilefft_device_text(const char* device, const char* query, char* text,
                                   size_t capacity, size_t* length) {
  return give_text(text, capacity, length,
                   [&] { return tf::info::to_string(answer_of(device, query)); });
}

tilefft_status tilefft_device_number(const char* device, const char* query, int64_t* number) {
  return give(number, [&]() -> int64_t {
    const tf::info::value answer = answer_of(device, query);
    if (const auto* const truth = std::get_if<bool>(&answer)) return *truth ? 1 : 0;
    if (const auto* const whole = std::get_if<int64_t>(&answer)) return *whole;
    throw tf::invalid_configuration(std::string(query) +
                                    " is not a number; use tilefft_device_text");
  });
}

tilefft_status tilefft_next_fast_length(const char* device, int domain, size_t length,
                                        size_t* fast_length) {
  return give(fast_length,
              [&] { return tf::next_fast_length(length, device_of(device), domain_of(domain)); });
}

tilefft_status tilefft_queue_create(const char* device, tilefft_queue** queue) {
  return create(queue, [&] { return tf::queue(device_of(device)); });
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

tilefft_status tilefft_queue_device(const tilefft_queue* queue, char* text, size_t capacity,
                                    size_t* length) {
  return give_text(text, capacity, length, [&] { return need(queue, "the queue").device().id(); });
}

void* tilefft_queue_native_handle(const tilefft_queue* queue) {
  return queue == nullptr ? nullptr : queue->native_handle();
}

void tilefft_queue_destroy(tilefft_queue* queue) { delete queue; }

tilefft_status tilefft_event_wait(const tilefft_event* event) {
  return guarded([&] { need(event, "the event").wait(); });
}

tilefft_status tilefft_event_is_complete(const tilefft_event* event, int* is_complete) {
  return give(is_complete, [&] { return need(event, "the event").is_complete() ? 1 : 0; });
}

void* tilefft_event_native_handle(const tilefft_event* event) {
  return event == nullptr ? nullptr : event->native_handle();
}

void tilefft_event_destroy(tilefft_event* event) { delete event; }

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
