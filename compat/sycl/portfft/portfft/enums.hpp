#pragma once

namespace portfft {

enum class domain { REAL, COMPLEX };
enum class complex_storage { INTERLEAVED_COMPLEX, SPLIT_COMPLEX };
enum class placement { IN_PLACE, OUT_OF_PLACE };
enum class direction { FORWARD, BACKWARD };

constexpr direction inv(direction direction) {
  return direction == direction::FORWARD ? direction::BACKWARD : direction::FORWARD;
}

}  // namespace portfft
