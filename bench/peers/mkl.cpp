// The library is opened late and privately, since it also defines the functions of FFTW.

#include <mkl_dfti.h>
#include <mkl_version.h>

#include <stdexcept>

#include "bench/late_binding.hpp"
#include "bench/peers/fftw_dimensions.hpp"
#include "bench/peers/peers.hpp"

#define TILEFFT_MKL(name) TILEFFT_LATE(TILEFFT_BENCH_MKL, name)

namespace tilefft::bench {
namespace {

void check(MKL_LONG status) {
  if (status != 0) throw std::runtime_error(TILEFFT_MKL(DftiErrorMessage)(status));
}

class planned_mkl final : public planned {
 public:
  planned_mkl(const workload& work, std::size_t threads) {
    const bool real = work.kind == kind::r2c;
    // Each list of strides starts with an offset.
    std::vector<MKL_LONG> lengths, in{0}, out{0};
    for (const fftw_iodim64& axis : fftw_axes(work.lengths, work.input().stride, real)) {
      lengths.push_back(axis.n);
      in.push_back(axis.kind);
      out.push_back(axis.os);
    }
    const auto create = [&](auto extents) {
      DFTI_DESCRIPTOR_HANDLE made = nullptr;
      check(TILEFFT_MKL(DftiCreateDescriptor)(&made, work.is_double() ? DFTI_DOUBLE : DFTI_SINGLE,
                                              real ? DFTI_REAL : DFTI_COMPLEX, std::ssize(lengths),
                                              extents));
      return made;
    };
    plan_.reset(lengths.size() == 1 ? create(lengths[0]) : create(lengths.data()));
    const auto set = [&](DFTI_CONFIG_PARAM field, auto value) {
      check(TILEFFT_MKL(DftiSetValue)(plan_.get(), field, value));
    };
    set(DFTI_PLACEMENT, DFTI_NOT_INPLACE);
    if (real) set(DFTI_CONJUGATE_EVEN_STORAGE, DFTI_COMPLEX_COMPLEX);
    set(DFTI_FWD_STRIDES, in.data());
    set(DFTI_BWD_STRIDES, out.data());
    set(DFTI_NUMBER_OF_TRANSFORMS, static_cast<MKL_LONG>(work.batch));
    set(DFTI_FWD_DISTANCE, static_cast<MKL_LONG>(work.input().distance));
    set(DFTI_BWD_DISTANCE, static_cast<MKL_LONG>(work.output().distance));
    set(DFTI_THREAD_LIMIT, static_cast<MKL_LONG>(threads));
    check(TILEFFT_MKL(DftiCommitDescriptor)(plan_.get()));
  }

  void run(const device_array& in, const device_array& out) override {
    check(TILEFFT_MKL(DftiComputeForward)(plan_.get(), in.handle(), out.handle()));
  }

 private:
  struct release {
    void operator()(DFTI_DESCRIPTOR_HANDLE plan) const { TILEFFT_MKL(DftiFreeDescriptor)(&plan); }
  };
  std::unique_ptr<DFTI_DESCRIPTOR, release> plan_;
};

}  // namespace

contender mkl_peer(const cpu_settings& settings) {
  return {"mkl",
          std::to_string(INTEL_MKL_VERSION),
          {kind::c2c, kind::r2c, kind::col},
          [threads = settings.threads](const workload& work) {
            return std::make_unique<planned_mkl>(work, threads);
          }};
}

}  // namespace tilefft::bench
