#pragma once

// Checks a transform on the test's device, with a recipe of the test's choice.

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <random>

#include <tilefft/tilefft.hpp>

#include "gpu/commit.hpp"
#include "gpu/tuning_file.hpp"
#include "plan/convolution_problem.hpp"
#include "plan/problem.hpp"
#include "support/access.hpp"
#include "support/check.hpp"
#include "support/test_queue.hpp"

namespace tilefft::test {

inline any_descriptor transform(domain kind, std::vector<std::size_t> lengths, std::size_t batch) {
  any_descriptor fields(scalar_type::float32, kind, std::move(lengths));
  fields.number_of_transforms = batch;
  if (kind == domain::trigonometric) fields.kinds = {trigonometric_kind::dct2};
  return fields;
}

inline any_descriptor in_place(any_descriptor fields) {
  fields.placement = placement::in_place;
  return fields;
}

/// Draws the kind, the precision, the placement and the scale.
inline void vary(any_descriptor& fields, std::mt19937& random) {
  if (!fields.kinds.empty()) fields.kinds = {static_cast<trigonometric_kind>(random() % 8)};
  if (random() % 3 == 0) fields.precision = scalar_type::float64;
  if (random() % 3 == 0) fields.placement = placement::in_place;
  if (random() % 3 == 0) fields.forward_scale = fields.backward_scale = 0.5;
}

inline any_convolution_descriptor circular(domain kind, const std::vector<std::size_t>& lengths,
                                           std::size_t batch) {
  any_convolution_descriptor fields(scalar_type::float32, kind, lengths,
                                    std::vector<std::size_t>(lengths.size(), 3));
  fields.mode = convolution_mode::circular;
  fields.number_of_transforms = batch;
  return fields;
}

/// Checks the result, and that the plan is of the kind that the test means.
inline void expect_right(const any_descriptor& fields, direction direction,
                         const std::string& in_plan) {
  EXPECT_EQ(check(fields, direction, test_queue()).fault, "");
  const std::string text = fields.commit(test_queue()).explain(direction);
  EXPECT_NE(text.find(in_plan), std::string::npos) << text;
}

/// The same for a convolution.
inline void expect_right(const any_convolution_descriptor& fields, const std::string& in_plan) {
  EXPECT_EQ(check(fields, test_queue()).fault, "");
  const std::string text = fields.commit(test_queue()).explain();
  EXPECT_NE(text.find(in_plan), std::string::npos) << text;
}

class tuning : public testing::Test {
 protected:
  void SetUp() override { setenv("TILEFFT_TUNINGS", file.c_str(), 1); }
  void TearDown() override {
    setenv("TILEFFT_TUNINGS", "off", 1);
    std::filesystem::remove_all(folder);
  }

  static const runtime::device& device() {
    return *detail::access::impl(test_queue())->context->device;
  }

  /// The next commit of a problem takes the recipe. Its arguments are those of planner::validate.
  void save(const std::string& recipe, const auto&... problem) const {
    gpu::tuning_file::add(file, gpu::tuning_name(device()), name_of(planner::validate(problem...)),
                          recipe);
    clear_plan_cache();
  }

  /// Checks a transform under this recipe, whose plan must mention `in_plan`.
  void expect_right_with(const std::string& recipe, const any_descriptor& fields,
                         direction direction, const std::string& in_plan) const {
    SCOPED_TRACE(recipe);
    save(recipe, fields, direction);
    expect_right(fields, direction, in_plan);
  }

  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("tilefft-tuning-" + std::to_string(getpid()));
  const std::string file = folder / "new" / "tunings.txt";
};

}  // namespace tilefft::test
