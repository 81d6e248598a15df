#include <cstdio>
#include <stdexcept>

#include "bench/late_binding.hpp"
#include "bench/peers/fftw_dimensions.hpp"
#include "bench/peers/peers.hpp"

namespace tilefft::bench {
namespace {

/// One precision of the shared FFTW. The two differ only in what their pointers point to, so the
/// types of the double functions serve for both.
class fftw_library {
 public:
  fftw_library(const std::string& suffix, const cpu_settings& settings, const char* precision)
      : suffix_(suffix),
        threads_(settings.threads),
        wisdom_(settings.wisdom.empty() ? "" : settings.wisdom + '.' + precision) {
    if (threads_ > 1) find<decltype(fftw_init_threads)>("init_threads", "_threads")();
    if (!wisdom_.empty()) {  // The file is absent on the first run.
      find<decltype(fftw_import_wisdom_from_filename)>("import_wisdom_from_filename")(
          wisdom_.c_str());
    }
  }

  template <class Symbol>
  Symbol* find(const char* name, const char* part = "") const {
    return reinterpret_cast<Symbol*>(
        find_symbol("libfftw3" + suffix_ + part + ".so.3", "fftw" + suffix_ + '_' + name));
  }

  /// FFTW_MEASURE overwrites the arrays.
  fftw_plan measure(const workload& work, void* in, void* out) const {
    const auto axes = fftw_axes(work.lengths, work.input().stride, work.kind == kind::r2c);
    const auto batch = fftw_dimension(work.batch, work.input().distance, work.output().distance);
    const int rank = static_cast<int>(axes.size());
    const std::lock_guard lock(fftw_planner);
    if (threads_ > 1) {
      find<decltype(fftw_plan_with_nthreads)>("plan_with_nthreads", "_threads")(threads_);
    }
    fftw_plan plan = nullptr;
    if (work.kind == kind::r2c) {
      plan = find<decltype(fftw_plan_guru64_dft_r2c)>("plan_guru64_dft_r2c")(
          rank, axes.data(), 1, &batch, static_cast<double*>(in), static_cast<fftw_complex*>(out),
          FFTW_MEASURE);
    } else if (work.kind == kind::dct2) {
      const std::vector<fftw_r2r_kind> kinds(axes.size(), FFTW_REDFT10);
      plan = find<decltype(fftw_plan_guru64_r2r)>("plan_guru64_r2r")(
          rank, axes.data(), 1, &batch, static_cast<double*>(in), static_cast<double*>(out),
          kinds.data(), FFTW_MEASURE);
    } else {
      plan = find<decltype(fftw_plan_guru64_dft)>("plan_guru64_dft")(
          rank, axes.data(), 1, &batch, static_cast<fftw_complex*>(in),
          static_cast<fftw_complex*>(out), FFTW_FORWARD, FFTW_MEASURE);
    }
    if (plan == nullptr) throw std::runtime_error("FFTW made no plan");
    save_wisdom();
    return plan;
  }

 private:
  void save_wisdom() const {
    if (wisdom_.empty()) return;
    const std::string draft = wisdom_ + ".tmp";
    const auto save = find<decltype(fftw_export_wisdom_to_filename)>("export_wisdom_to_filename");
    if (save(draft.c_str()) == 0 || std::rename(draft.c_str(), wisdom_.c_str()) != 0) {
      std::fprintf(stderr, "cannot write FFTW's wisdom to %s\n", wisdom_.c_str());
    }
  }

  std::string suffix_;
  std::size_t threads_;
  std::string wisdom_;
};

class planned_fftw final : public planned {
 public:
  planned_fftw(const fftw_library& fftw, const workload& work)
      : execute_(fftw.find<execute_function>(work.kind == kind::r2c    ? "execute_dft_r2c"
                                             : work.kind == kind::dct2 ? "execute_r2r"
                                                                       : "execute_dft")),
        plan_(nullptr, fftw.find<decltype(fftw_destroy_plan)>("destroy_plan")) {
    // Allocated as the timed arrays are, so that the plan fits their alignment.
    const queue host(cpu_device());
    const device_array in(host, work.input().element, work.input().count());
    const device_array out(host, work.output().element, work.output().count());
    plan_.reset(fftw.measure(work, in.handle(), out.handle()));
  }

  void run(const device_array& in, const device_array& out) override {
    execute_(plan_.get(), in.handle(), out.handle());
  }

 private:
  using execute_function = void(fftw_plan, void*, void*);

  execute_function* execute_;
  std::unique_ptr<fftw_plan_s, decltype(&fftw_destroy_plan)> plan_;
};

}  // namespace

std::optional<contender> fftw_peer(const cpu_settings& settings) {
  try {
    const fftw_library single("f", settings, "f32");
    const fftw_library twice("", settings, "f64");
    return contender{"fftw",
                     single.find<const char>("version"),
                     {kind::c2c, kind::r2c, kind::col, kind::dct2},
                     [=](const workload& work) {
                       return std::make_unique<planned_fftw>(work.is_double() ? twice : single,
                                                             work);
                     }};
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "FFTW is left out: %s\n", error.what());
    return std::nullopt;
  }
}

}  // namespace tilefft::bench
