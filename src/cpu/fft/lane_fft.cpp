#include "cpu/fft/lane_fft.hpp"

#include <algorithm>

#include "cpu/fft/tables.hpp"
#include "math/roots.hpp"
#include "support/aligned.hpp"

namespace tilefft::cpu {

template <class T>
lane_fft<T>::lane_fft(const kernels<T>& code, const recipe& how, direction way)
    : code_(code),
      method_(how.parts.empty() ? method::steps : how.method),
      backward_(way == direction::backward),
      n_(how.n),
      inner_(how.parts.empty() ? n_ : how.parts[0].n),
      pack_(2 * code.lanes),
      pitch_(group_packs(how) * pack_) {
  make_rounds(how.parts.empty() ? how : how.parts[0]);
  if (method_ == method::rader) {
    make_rader();
  } else if (method_ == method::bluestein) {
    make_bluestein();
  } else {
    input_places_ = digit_reversed_;
    output_places_ = natural_;
    first_round_reads_ = n_ > 1 && reaches_memory(how.radices.front());
    last_round_writes_ = n_ > 1 && reaches_memory(how.radices.back());
  }
  if (backward_) std::reverse(input_places_.begin() + 1, input_places_.end());
  input_places_.push_back(pitch_ - pack_);
  output_places_.push_back(pitch_ - pack_);
}

template <class T>
void lane_fft<T>::make_rounds(const recipe& how) {
  const math::root_table roots(inner_);
  twiddles_.reserve(inner_);  // The rounds point into it, and need inner_ - radices[0] entries.
  digit_reversed_ = {0};
  std::int64_t span = 1;
  for (const int radix : how.radices) {
    const std::int64_t blocks = inner_ / (span * radix);
    rounds_.push_back({{span, blocks, twiddles_.data() + twiddles_.size()}, &code_.radix[radix]});
    std::vector<place> places(span * radix);
    for (std::int64_t k = 0; k < span; ++k) {
      for (int q = 0; q < radix; ++q) {
        if (span > 1 && q > 0) twiddles_.push_back(roots.at<T>(q * k * blocks));
        places[k * radix + q] = digit_reversed_[k] + q * span * pack_;
      }
    }
    digit_reversed_ = std::move(places);
    span *= radix;
  }
  natural_.resize(std::max(inner_, n_));
  for (std::size_t j = 0; j < natural_.size(); ++j) natural_[j] = j * pack_;
}

// A convolution's second transform is forward too, so its result j lies at position -j.

template <class T>
void lane_fft<T>::make_rader() {
  spectrum_ = rounded<T>(math::rader_spectrum(n_));
  input_places_.assign(n_, 2 * inner_ * pack_);
  output_places_ = input_places_;
  const std::vector<std::int64_t> powers = math::generator_powers(n_);
  for (std::int64_t j = 0; j < inner_; ++j) {
    input_places_[powers[j]] = digit_reversed_[j];
    output_places_[powers[j]] = (inner_ + j) * pack_;
  }
}

template <class T>
void lane_fft<T>::make_bluestein() {
  spectrum_ = rounded<T>(math::chirp_spectrum(n_, inner_));
  chirp_ = rounded<T>(math::chirp(n_));
  input_places_.assign(digit_reversed_.begin(), digit_reversed_.begin() + n_);
  for (std::int64_t k = 0; k < n_; ++k) {
    output_places_.push_back((inner_ + (inner_ - k) % inner_) * pack_);
  }
}

template <class T>
std::size_t lane_fft<T>::table_bytes() const {
  return bytes_of(twiddles_, spectrum_, chirp_, digit_reversed_, natural_, input_places_,
                  output_places_);
}

template <class T>
void lane_fft<T>::run_rounds(std::size_t begin, std::size_t end, const tile<T>& work,
                             lookahead& ahead) const {
  for (std::size_t i = begin; i < end; ++i) {
    const auto& [shape, code] = rounds_[i];
    (i == 0 ? code->first : code->next)(shape, work, ahead);
  }
}

template <class T>
void lane_fft<T>::convolve(T* data, std::int64_t count, lookahead& ahead) const {
  const tile<T> signal{data, pitch_, count, digit_reversed_.data()};
  const tile<T> product{data + inner_ * pack_, pitch_, count, digit_reversed_.data()};
  if (method_ == method::bluestein) {
    code_.multiply(signal, chirp_.data(), n_, signal);
    code_.clear(signal, n_, inner_);
  }
  run_rounds(0, rounds_.size(), signal, ahead);
  code_.multiply({data, pitch_, count, natural_.data()}, spectrum_.data(), inner_, product);
  if (method_ == method::rader) {
    // x[0] joins every bin, by way of the product's bin 0; and the other samples' sum joins bin 0.
    for (std::int64_t line = 0, group = 0; line < count; line += code_.lanes, group += pitch_) {
      T* const zero = data + group + output_places_[0];
      for (std::int64_t i = 0; i < pack_; ++i) {
        product.data[group + i] += zero[i];
        zero[i] += data[group + i];
      }
    }
  }
  run_rounds(0, rounds_.size(), product, ahead);
  if (method_ == method::bluestein) {
    code_.multiply(output(data, count), chirp_.data(), n_, output(data, count));
  }
}

/// Goes on after `done` rounds.
template <class T>
void lane_fft<T>::finish(std::size_t done, const tile<T>& work, const lines<T>* to, T scale,
                         lookahead& ahead) const {
  if (last_round_writes_ && to != nullptr && to->are_columns() && work.count >= code_.lanes &&
      scale == 1 && done < rounds_.size()) {
    run_rounds(done, rounds_.size() - 1, work, ahead);
    return rounds_.back().code->last_to_columns(rounds_.back().shape, work, *to, {}, ahead);
  }
  if (method_ == method::steps) {
    run_rounds(done, rounds_.size(), work, ahead);
  } else {
    convolve(work.data, work.count, ahead);
  }
  if (to != nullptr) code_.store(output(work.data, work.count), n_, scale, *to, ahead);
}

template <class T>
void lane_fft<T>::run(const lines<const T>* from, T* data, std::int64_t count, const lines<T>* to,
                      T scale, lookahead& ahead) const {
  const tile<T> work{data, pitch_, count, digit_reversed_.data()};
  const bool first_reads =
      from != nullptr && from->are_columns() && count >= code_.lanes && first_round_reads_;
  if (first_reads) {
    rounds_.front().code->first_from_columns(rounds_.front().shape, *from, backward_, work, ahead);
  } else if (from != nullptr) {
    code_.load(*from, n_, input(data, count), ahead);
  }
  finish(first_reads ? 1 : 0, work, to, scale, ahead);
}

template <class T>
void lane_fft<T>::run_packs(const T* from, std::int64_t from_pitch, T* data, std::int64_t count,
                            const lines<T>* to, T scale, lookahead& ahead) const {
  const tile<T> work{data, pitch_, count, digit_reversed_.data()};
  if (!first_round_reads_) {
    code_.multiply({const_cast<T*>(from), from_pitch, count, natural_.data()}, nullptr, n_,
                   input(data, count));
    return finish(0, work, to, scale, ahead);
  }
  const auto& [shape, code] = rounds_.front();
  for (std::int64_t group = 0; group < code_.groups(count); ++group) {
    code->first_from_packs(shape, {from + group * from_pitch, pack_}, backward_,
                           {data + group * pitch_, pitch_, code_.lanes, work.places}, ahead);
  }
  finish(1, work, to, scale, ahead);
}

template <class T>
void lane_fft<T>::run_tiles(T* data, std::int64_t count, const lines<T>& to, const repeat& tiles,
                            lookahead& ahead) const {
  run_rounds(0, rounds_.size() - 1, {data, pitch_, tiles.count * code_.groups(count) * code_.lanes},
             ahead);
  rounds_.back().code->last_to_columns(rounds_.back().shape, {data, pitch_, count}, to, tiles,
                                       ahead);
}

template class lane_fft<float>;
template class lane_fft<double>;

}  // namespace tilefft::cpu
