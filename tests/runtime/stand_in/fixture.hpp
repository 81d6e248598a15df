#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <cstdlib>

#include <tilefft/tilefft.hpp>

#include "runtime/cuda/driver.hpp"
#include "runtime/stand_in/state.hpp"

namespace tilefft::test {

using complex = std::complex<float>;
using complex_descriptor = descriptor<float, domain::complex>;

class stand_in : public testing::Test {
 protected:
  stand_in() {
    setenv("TILEFFT_CACHE", "off", 1);
    finish_all();
    clear_plan_cache();
    driver.waits = driver.early_releases = 0;
  }

  void finish_all() const { driver.finished_launches = driver.launches; }

  stand_in_state& driver = *reinterpret_cast<stand_in_state* (*)()>(
      runtime::cuda::driver().library.find("state_of_stand_in"))();
  const queue sm_60{find_device("cuda:0")}, sm_70{find_device("cuda:1")},
      sm_90{find_device("cuda:2")};
};

}  // namespace tilefft::test
