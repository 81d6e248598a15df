#include <ducc0/fft/fft.h>
#include <ducc0/fft/fftnd_impl.h>

#include "bench/peers/fftw_dimensions.hpp"
#include "bench/peers/peers.hpp"

namespace tilefft::bench {
namespace {

/// ducc has no plans to keep: it finds its tables in a cache on each call.
template <class Real>
class planned_ducc final : public planned {
 public:
  planned_ducc(const workload& work, std::size_t threads) : kind_(work.kind), threads_(threads) {
    const auto add = [&](const fftw_iodim64& axis) {
      lengths_.push_back(axis.n);
      in_strides_.push_back(axis.kind);
      out_strides_.push_back(axis.os);
    };
    add(fftw_dimension(work.batch, work.input().distance, work.output().distance));
    for (const fftw_iodim64& axis :
         fftw_axes(work.lengths, work.input().stride, kind_ == kind::r2c)) {
      axes_.push_back(lengths_.size());
      add(axis);
    }
    out_lengths_ = lengths_;
    if (kind_ == kind::r2c) out_lengths_.back() = lengths_.back() / 2 + 1;
  }

  void run(const device_array& in, const device_array& out) override {
    using complex = std::complex<Real>;
    if (kind_ == kind::r2c) {
      ducc0::r2c<Real>(input<Real>(in), output<complex>(out), axes_, true, 1, threads_);
    } else if (kind_ == kind::dct2) {
      ducc0::dct<Real>(input<Real>(in), output<Real>(out), axes_, 2, 1, false, threads_);
    } else {
      ducc0::c2c<Real>(input<complex>(in), output<complex>(out), axes_, true, 1, threads_);
    }
  }

 private:
  template <class T>
  [[nodiscard]] ducc0::cfmav<T> input(const device_array& array) const {
    return {static_cast<const T*>(array.handle()), lengths_, in_strides_};
  }
  template <class T>
  [[nodiscard]] ducc0::vfmav<T> output(const device_array& array) const {
    return {static_cast<T*>(array.handle()), out_lengths_, out_strides_};
  }

  kind kind_;
  std::size_t threads_;
  ducc0::fmav_info::shape_t lengths_, out_lengths_, axes_;
  ducc0::fmav_info::stride_t in_strides_, out_strides_;
};

}  // namespace

contender ducc_peer(const cpu_settings& settings) {
  return {"ducc",
          "built for this processor",
          {kind::c2c, kind::r2c, kind::col, kind::dct2},
          [threads = settings.threads](const workload& work) -> std::unique_ptr<planned> {
            if (work.is_double()) return std::make_unique<planned_ducc<double>>(work, threads);
            return std::make_unique<planned_ducc<float>>(work, threads);
          }};
}

}  // namespace tilefft::bench
