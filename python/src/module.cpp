// tilefft._core: takes arrays and queues from Python to the steps. _core.pyi declares it.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <map>
#include <memory>
#include <thread>

#include <tilefft/version.h>
#include <tilefft/cache.hpp>
#include <tilefft/error.hpp>

#include "steps.hpp"

namespace nb = nanobind;

namespace tilefft::python {
namespace {

/// Releases the GIL for its scope. Once the interpreter is exiting, Python before 3.14 ends a
/// daemon thread that asks for the GIL by unwinding it, which would abort the process. It sleeps
/// instead.
class released_gil {
 public:
  released_gil() = default;
  released_gil(const released_gil&) = delete;
  released_gil& operator=(const released_gil&) = delete;
  ~released_gil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      for (;;) std::this_thread::sleep_for(std::chrono::hours(24));
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

using without_gil = nb::call_guard<released_gil>;

std::optional<element_type> element_of(nb::dlpack::dtype type) {
  using enum nb::dlpack::dtype_code;
  const auto code = static_cast<nb::dlpack::dtype_code>(type.code);
  if (code == Bfloat) return element_type{scalar_type::bfloat16};
  if (code != Float && code != Complex) return std::nullopt;
  for (const scalar_type scalar : {scalar_type::half, scalar_type::float32, scalar_type::float64}) {
    const element_type element{scalar, code == Complex};
    if (8 * size_of(element) == type.bits) return element;
  }
  return std::nullopt;
}

/// Takes an array by DLPack or the buffer protocol, and leaves `owner` holding it. Fails if the
/// library cannot use it where it lies.
template <class Owner>
bool take(nb::handle source, const queue& target, Owner& owner, array& view) {
  if (!nb::try_cast(source, owner, false)) return false;
  const int place = owner.device_type();
  const bool is_on_host = place == nb::device::cpu::value || place == nb::device::cuda_host::value;
  if (is_on_host != (target.device().backend() == backend::cpu)) return false;

  const std::optional<element_type> type = element_of(owner.dtype());
  const auto address = reinterpret_cast<std::uintptr_t>(owner.data());
  if (!type || address % size_of(type->scalar) != 0) return false;
  view = {reinterpret_cast<std::byte*>(address), *type, std::vector<array::axis>(owner.ndim())};
  for (std::size_t d = 0; d < owner.ndim(); ++d) {
    // CuPy divides a negative stride in bytes as if it were unsigned. Multiplying wraps it back.
    const auto bytes = static_cast<std::int64_t>(owner.stride(d) * size_of(*type));
    const std::int64_t stride = bytes / static_cast<std::int64_t>(size_of(*type));
    view.axes[d] = {owner.shape(d), owner.shape(d) > 1 ? stride : 0};
  }
  return true;
}

bool run(step& work, const queue& target, int threads, nb::handle out, nb::handle in,
         nb::handle weights) {
  nb::ndarray<nb::ro> in_owner, weights_owner;
  nb::ndarray<> out_owner;
  call arrays{{}, {}, {}, target, threads};
  if (!take(in, target, in_owner, arrays.in) || !take(out, target, out_owner, arrays.out)) {
    return false;
  }
  if (!weights.is_none() &&
      !(take(weights, target, weights_owner, arrays.weights) && arrays.weights.is_packed())) {
    return false;
  }
  const released_gil released;
  return work.run(arrays);
}

/// Workspace from a framework. `allocate(bytes)` gives an address, and an object that owns it.
class framework_allocator final : public workspace_allocator {
 public:
  explicit framework_allocator(nb::object allocate) : allocate_(std::move(allocate)) {}

  void* allocate(std::size_t bytes, const queue& /*target*/) override {
    const nb::gil_scoped_acquire gil;
    auto [address, owner] = nb::cast<std::pair<std::uintptr_t, nb::object>>(allocate_(bytes));
    return owners_.emplace(reinterpret_cast<void*>(address), std::move(owner)).first->first;
  }
  void deallocate(void* memory, std::size_t /*bytes*/, const queue& /*target*/) noexcept override {
    const nb::gil_scoped_acquire gil;
    const auto dropped = owners_.extract(memory);  // Its destructor may let other threads in.
  }

 private:
  nb::object allocate_;
  std::map<void*, nb::object> owners_;
};

queue cuda_queue(int ordinal, std::uintptr_t stream, nb::object allocate) {
  queue wrapped = queue::from_cuda_stream(reinterpret_cast<CUstream_st*>(stream));
  const std::string wanted = "cuda:" + std::to_string(ordinal);
  if (wrapped.device().id() != wanted) {
    throw device_error("the array is on " + wanted + ", but its stream is on " +
                       wrapped.device().id());
  }
  if (allocate.is_none()) return wrapped;
  return wrapped.with_allocator(std::make_shared<framework_allocator>(std::move(allocate)));
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const invalid_configuration& failure) {
    PyErr_SetString(PyExc_ValueError, failure.what());
  } catch (const out_of_memory& failure) {
    PyErr_SetString(PyExc_MemoryError, failure.what());
  }
}

void define_steps(nb::module_& core) {
  nb::class_<queue>(core, "Queue")
      .def_static("cpu", [] { return queue(cpu_device()); })
      .def_static("cuda", cuda_queue, nb::arg(), nb::arg(), nb::arg().none());
  core.def("address_of", [](const nb::ndarray<nb::ro>& values) {
    return reinterpret_cast<std::uintptr_t>(values.data());
  });

  nb::class_<step>(core, "Step")
      .def("run", run, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg() = nb::none());
  nb::class_<transform, step>(core, "Transform")
      .def("keeping", &transform::keeping)
      .def("explain", &transform::explain)
      .def("workspace_bytes", &transform::workspace_bytes);

  nb::enum_<normalization>(core, "Norm")
      .value("backward", normalization::backward)
      .value("ortho", normalization::ortho)
      .value("forward", normalization::forward);
  using sizes = std::vector<std::size_t>;
  core.def("fourier", [](std::vector<int> axes, sizes lengths, normalization norm, bool is_real,
                         bool is_forward, bool conjugate) {
    return transform({.domain = is_real ? domain::real : domain::complex,
                      .direction = is_forward ? direction::forward : direction::backward,
                      .axes = std::move(axes),
                      .lengths = std::move(lengths),
                      .norm = norm,
                      .conjugate_spectrum = conjugate});
  });
  core.def("trigonometric", [](std::vector<int> axes, sizes lengths, normalization norm,
                               bool is_sine, int type, bool orthogonalize) {
    const auto first = is_sine ? trigonometric_kind::dst1 : trigonometric_kind::dct1;
    const auto kind = static_cast<trigonometric_kind>(static_cast<int>(first) + type - 1);
    return transform({.domain = domain::trigonometric,
                      .axes = std::move(axes),
                      .lengths = std::move(lengths),
                      .kinds = {kind},
                      .norm = norm,
                      .orthogonalize = orthogonalize});
  });
  nb::class_<spectrogram, step>(core, "Spectrogram")
      .def(nb::init<std::size_t, std::size_t, std::size_t>());
  nb::enum_<convolution_mode>(core, "Mode")
      .value("full", convolution_mode::full)
      .value("same", convolution_mode::same)
      .value("valid", convolution_mode::valid)
      .value("circular", convolution_mode::circular);
  nb::class_<convolution, step>(core, "Convolution").def(nb::init<convolution_mode>());
}

/// These give tuples, which _runtime.py names and documents.
void define_runtime(nb::module_& core) {
  core.attr("version") = TILEFFT_VERSION;
  core.def("next_fast_length", [](std::size_t length, bool is_real) {
    return next_fast_length(length, cpu_device(), is_real ? domain::real : domain::complex);
  });
  core.def("devices", [] {
    nb::list all;
    for (const device& each : devices()) {
      all.append(nb::make_tuple(each.id(), each.name(), each.is_gpu()));
    }
    return all;
  });
  core.def("plan_cache_info", [] {
    const plan_cache_info now = get_plan_cache_info();
    return nb::make_tuple(now.hits, now.misses, now.plans, now.bytes, now.workspace_bytes,
                          now.limits.plans, now.limits.bytes);
  });
  core.def(
      "set_plan_cache_limits",
      [](std::size_t plans, std::size_t bytes) {
        set_plan_cache_limits({plans, bytes});
      },
      without_gil());
  core.def("clear_plan_cache", clear_plan_cache, without_gil());
  core.def("kernel_cache_info", [] {
    const kernel_cache_info now = get_kernel_cache_info();
    // A path need not be UTF-8.
    const auto bytes = [](const std::string& text) { return nb::bytes(text.data(), text.size()); };
    return nb::make_tuple(bytes(now.folder), bytes(now.problem), now.entries, now.bytes,
                          now.max_bytes);
  });
  core.def("clear_kernel_cache", clear_kernel_cache, without_gil());
}

}  // namespace
}  // namespace tilefft::python

NB_MODULE(_core, core) {
  nb::set_leak_warnings(false);  // The package's caches hold steps and queues until the exit.
  nb::register_exception_translator(tilefft::python::translate);
  tilefft::python::define_steps(core);
  tilefft::python::define_runtime(core);
}
