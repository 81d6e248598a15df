// With TILEFFT_BRANCH defined this must not compile, and the message must point to select.

#include <tilefft/kernel/make_callback.hpp>

tilefft::callback rectifier() {
  return tilefft::make_callback<float>([](auto x, auto /*at*/) {
#ifdef TILEFFT_BRANCH
    return x < 0 ? -x : x;
#else
    return tilefft::select(x < 0, -x, x);
#endif
  });
}
