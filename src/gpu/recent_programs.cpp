#include "gpu/recent_programs.hpp"

#include "gpu/schedule/signature.hpp"
#include "support/memo.hpp"

namespace tilefft::gpu {
namespace {

memo<shape, written_program>& recent_programs() {
  constexpr std::size_t most_bytes = 2 << 20;
  return os::made_once([] { return memo<shape, written_program>(most_bytes); });
}

/// Only a schedule with a batch can have others like it. A callback's code is in no key.
bool may_recur(const schedule& schedule) {
  return schedule.dynamic_dimension >= 0 &&
         !schedule.launches.front().passes.front().load.callback &&
         !schedule.launches.back().passes.back().store.callback;
}

std::size_t bytes_of(const written_program& program) {
  constexpr std::size_t arguments_and_tables = 4096;  // An estimate, for each kernel.
  std::size_t bytes = 0;
  for (const written_kernel& kernel : program.kernels) {
    bytes += kernel.source.text.size() + arguments_and_tables;
  }
  return bytes;
}

}  // namespace

written_program recall_or_write(const schedule& schedule, const device_limits& limits,
                                const ir::dialect& language, bool aligned) {
  if (!may_recur(schedule)) return {schedule, limits, language, aligned};
  shape key{reinterpret_cast<std::intptr_t>(&language), aligned ? 1 : 0};
  add_signature(key, schedule);
  add_signature(key, limits);
  if (const auto known = recent_programs().find(key)) return *known;
  written_program program(schedule, limits, language, aligned);
  const std::size_t bytes = key.capacity() * sizeof key[0] + bytes_of(program);
  recent_programs().add(std::move(key), std::make_shared<const written_program>(program), bytes);
  return program;
}

}  // namespace tilefft::gpu
