#include "gpu/kernel_set.hpp"

#include <algorithm>
#include <optional>

#include <tilefft/error.hpp>

#include "gpu/schedule/signature.hpp"
#include "runtime/backends.hpp"
#include "support/sharing_table.hpp"

namespace tilefft::gpu {

using detail::tiered_kernel;

bool kernel_set::variant::is_compiled() const {
  return std::ranges::all_of(kernels, [](const auto& kernel) { return kernel->compiled(); });
}

std::shared_ptr<const kernel_set> kernel_set::of(const schedule& schedule,
                                                 const std::shared_ptr<runtime::context>& context) {
  // A callback's code is in no signature.
  if (schedule.launches.front().passes.front().load.callback ||
      schedule.launches.back().passes.back().store.callback) {
    return std::make_shared<const kernel_set>(schedule, context);
  }
  shape key{reinterpret_cast<std::intptr_t>(context.get())};
  add_signature(key, schedule);
  add_signature(key, context->device->limits);
  auto& in_use = os::made_once([] { return sharing_table<shape, const kernel_set>(); });
  return in_use.find_or_make(std::move(key), [&] { return kernel_set(schedule, context); });
}

written_program kernel_set::write(bool aligned) const {
  return {schedule_, context_->device->limits, aligned};
}

runtime::kernel_source kernel_set::source_of(const written_kernel& kernel) const {
  return runtime::source_of(kernel.code, runtime::backend_of(*context_->device).dialect);
}

std::future<void> kernel_set::start_compile(tiered_kernel& kernel,
                                            const written_kernel& written) const {
  return std::async([&, this] { kernel.compile([&] { return source_of(written); }); });
}

const kernel_set::variant& kernel_set::variant_for(bool aligned, compilation when) const {
  return variants_[aligned ? 1 : 0].get([&] {
    const written_program program = write(aligned);
    variant made;
    std::vector<std::future<void>> jobs;
    for (const written_kernel& written : program.kernels) {
      tiered_kernel& kernel = *made.kernels.emplace_back(tiered_kernel::of(context_, written.code));
      made.arguments.push_back(written.arguments);
      if (kernel.needs_compile(when)) jobs.push_back(start_compile(kernel, written));
    }
    // The tables are made while the kernels compile. Both variants read the same ones.
    if (const table_set& wanted = program.tables; wanted.bytes() > 0) {
      tables_.get([&] { return context_->allocate(wanted.bytes(), wanted.contents().data()); });
    }
    for (auto& job : jobs) job.get();
    return made;
  });
}

/// Compiles, in parallel, each kernel for which `is_wanted(launch, source_maker)` holds.
void kernel_set::compile_if(const variant& code, bool aligned, const auto& is_wanted) const {
  std::optional<written_program> program;
  const auto written = [&](std::size_t l) -> const written_kernel& {
    if (!program) program.emplace(write(aligned));
    return program->kernels[l];
  };
  std::vector<std::future<void>> jobs;
  for (std::size_t l = 0; l < code.kernels.size(); ++l) {
    if (code.kernels[l]->compiled() != nullptr) continue;
    if (is_wanted(l, [&] { return source_of(written(l)); })) {
      jobs.push_back(start_compile(*code.kernels[l], written(l)));
    }
  }
  for (auto& job : jobs) job.get();
}

bool kernel_set::build(bool aligned, compilation when) const {
  const variant& code = variant_for(aligned, when);
  compile_if(code, aligned, [&](std::size_t l, const auto& /*source*/) {
    return code.kernels[l]->needs_compile(when);
  });
  return std::ranges::all_of(code.kernels,
                             [&](const auto& kernel) { return kernel->can_run(when); });
}

const kernel_set::variant& kernel_set::make_ready(bool aligned, compilation when,
                                                  const runtime::queue& target,
                                                  std::span<const std::size_t> groups) const {
  // A graph runs any number of times, unseen.
  const bool is_captured = target.is_capturing();
  const variant& code = variant_for(aligned, when);
  compile_if(code, aligned, [&](std::size_t l, const tiered_kernel::source_maker& source) {
    tiered_kernel& kernel = *code.kernels[l];
    return is_captured || kernel.needs_compile(when) || kernel.charge(groups[l], source);
  });
  // Whatever is not compiled by now is interpreted, unless the interpreter does not fit.
  compile_if(code, aligned, [&](std::size_t l, const auto& /*source*/) {
    return !code.kernels[l]->load_interpreter();
  });
  for (const auto& kernel : code.kernels) {
    if (kernel->compiled() != nullptr || kernel->load_interpreter()) continue;
    throw unsupported_configuration(
        aligned ? "the device has no room for this transform's kernel; commit it with "
                  "compilation::immediate, which can choose another"
                : "the device has no room for the kernel that unaligned arrays need; align the "
                  "arrays to twice the size of their scalars");
  }
  return code;
}

std::size_t kernel_set::kernel_bytes() const {
  std::size_t sum = 0;
  for (const os::lazy<variant>& each : variants_) {
    if (const variant* const code = each.find()) {
      for (const auto& kernel : code->kernels) sum += kernel->bytes();
    }
  }
  return sum;
}

std::string kernel_set::state() const {
  std::string text;
  for (const bool aligned : {true, false}) {
    const variant* const code = variants_[aligned ? 1 : 0].find();
    if (code == nullptr) continue;
    text += aligned ? "code: " : "code for unaligned arrays: ";
    for (std::size_t l = 0; l < code->kernels.size(); ++l) {
      text += code->kernels[l]->state() + (l + 1 < code->kernels.size() ? "; " : "\n");
    }
  }
  return text;
}

std::string kernel_set::source(bool aligned) const {
  std::string text;
  for (const written_kernel& kernel : write(aligned).kernels) text += source_of(kernel).text;
  return text;
}

}  // namespace tilefft::gpu
