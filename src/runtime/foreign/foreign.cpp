#include "runtime/foreign/foreign.hpp"

#include <algorithm>
#include <bit>

#include <tilefft/error.hpp>
#include <tilefft/foreign.hpp>

#include "runtime/opencl/context.hpp"
#include "runtime/opencl/opencl.hpp"
#include "runtime/registry.hpp"
#include "support/access.hpp"
#include "support/message.hpp"

namespace tilefft::runtime {
namespace {

using detail::foreign_context;

[[noreturn]] void refuse() {
  throw unsupported_configuration("a foreign queue only launches kernels; use its own runtime");
}

class lent_device final : public device {
 public:
  explicit lent_device(const foreign_context::properties& given) {
    backend = backend::opencl;
    id = "the SYCL device";
    name = given.name;
    is_gpu = given.is_gpu;
    limits.has_double = given.has_double;
    limits.compute_units = static_cast<int>(given.compute_units);
    limits.cache_bytes = static_cast<std::int64_t>(given.cache_bytes);
    limits.unit_threads = 1024;
    limits.max_group_threads =
        static_cast<int>(std::min<std::size_t>(given.max_group_threads, limits.unit_threads));
    limits.warp_size = std::min(limits.warp_size, limits.max_group_threads);
    limits.unit_local_bytes = limits.group_local_bytes =
        static_cast<std::int64_t>(given.local_bytes);
  }

  std::shared_ptr<queue> make_queue() override { refuse(); }

 private:
  void describe(description& /*result*/) const override {}
};

struct lent_kernel final : kernel {
  std::shared_ptr<kernel> native;  ///< Must outlive `code`, which may not retain its program.
  std::shared_ptr<void> code;
  std::size_t threads = 1;
};

class lent_context final : public context {
 public:
  explicit lent_context(const std::shared_ptr<foreign_context>& lender)
      : lent_context(lender, lender->describe()) {}

  std::size_t reachable_bytes(const detail::array_view& array, const char* role) override {
    if (lender_->can_reach(array.handle)) return array.bytes;
    throw invalid_configuration(message("the ", role, " is memory that ", device->id,
                                        " cannot reach; pass USM of its context, or a buffer"));
  }

 private:
  lent_context(std::shared_ptr<foreign_context> lender, const foreign_context::properties& given)
      : context(std::make_shared<lent_device>(given)), lender_(std::move(lender)) {
    if (given.opencl_context != nullptr) {
      opencl_ = adopt_opencl_context(given.opencl_context, given.opencl_device);
    }
  }

  void* try_allocate(std::size_t bytes, const void* contents) override {
    return lender_->allocate(bytes, contents);
  }
  void release(void* handle) noexcept override { lender_->release(handle); }

  std::shared_ptr<kernel> build_kernel(const kernel_source& source,
                                       std::string* /*image*/) override {
    auto result = std::make_shared<lent_kernel>();
    result->threads = static_cast<std::size_t>(source.threads);
    if (!opencl_) {
      result->code = lender_->compile(source.name, source.text, result->threads);
    } else if ((result->native = opencl_->compile(source))) {
      result->code =
          lender_->adopt(static_cast<opencl::opencl_kernel&>(*result->native).handle.get());
    }
    return result->code ? result : nullptr;
  }
  /// Never called: this context names no toolchain, and leaves the kernel cache to `opencl_`.
  std::shared_ptr<kernel> load_kernel(const kernel_source& source,
                                      const std::string& /*image*/) override {
    return build_kernel(source, nullptr);
  }

  std::shared_ptr<foreign_context> lender_;
  std::shared_ptr<context> opencl_;
};

class lent_queue final : public queue {
 public:
  lent_queue(std::shared_ptr<runtime::context> owner, detail::foreign_queue& launcher)
      : queue(std::move(owner)), launcher_(launcher) {}

  void launch(kernel& code, std::size_t groups,
              std::span<const kernel_argument> arguments) override {
    const auto& built = static_cast<const lent_kernel&>(code);
    std::vector<detail::kernel_argument> values;
    values.reserve(arguments.size());
    for (const auto& [bits, bytes, is_array] : arguments) values.push_back({bits, bytes, is_array});
    if (groups > 0) launcher_.launch(built.code.get(), groups, built.threads, values);
  }
  std::shared_ptr<event> record() override { return nullptr; }
  [[nodiscard]] void* native_handle() const override { return nullptr; }

  void write(void*, std::size_t, const void*, std::size_t) override { refuse(); }
  void read(void*, std::size_t, void*, std::size_t) override { refuse(); }
  void fill_zero(void*, std::size_t, std::size_t) override { refuse(); }
  void wait_for(event&) override { refuse(); }
  void finish() override { refuse(); }

 private:
  detail::foreign_queue& launcher_;
};

}  // namespace

bool hides_alignment(const device& target, const void* handle) {
  return !target.is_gpu && dynamic_cast<const lent_device*>(&target) != nullptr &&
         detail::buffer_place(std::bit_cast<std::uint64_t>(handle)) < detail::arrays_in_a_call;
}

}  // namespace tilefft::runtime

tilefft::queue tilefft::detail::make_foreign_queue(const std::shared_ptr<foreign_context>& context,
                                                   foreign_queue& launcher) {
  return access::make<queue>(std::make_shared<runtime::lent_queue>(
      runtime::shared_instance<runtime::lent_context>(context->identity(), context), launcher));
}
