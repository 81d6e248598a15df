#include "api/sweep.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace tilefft::test {
namespace {

std::size_t count_of(const sizes& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::size_t{1}, std::multiplies<>());
}

/// The largest case that each depth runs, in elements. Oclgrind interprets every work-item.
std::size_t most_elements() {
  constexpr std::array<std::size_t, 5> limits{6000, 2'200'000, SIZE_MAX, 2'200'000, SIZE_MAX};
  return limits[static_cast<std::size_t>(test_depth())];
}

}  // namespace

int sweep::slices() { return std::stoi(environment("GTEST_TOTAL_SHARDS", "1")); }

INSTANTIATE_TEST_SUITE_P(slice, sweep, testing::Range(0, sweep::slices()));

void sweep::add(const any_descriptor& fields, direction direction, const call_details& call) {
  std::size_t elements = count_of(fields.lengths) * fields.number_of_transforms;
  for (const batch_axis& outer : fields.outer_batches) elements *= outer.count;
  cases_.push_back(
      {elements, fields.precision, [=] { return check(fields, direction, test_queue(), call); }});
}

void sweep::add(const any_convolution_descriptor& fields) {
  cases_.push_back(
      {count_of(fields.output_lengths()) * fields.number_of_transforms + count_of(fields.lengths),
       fields.precision, [=] { return check(fields, test_queue()); }});
}

void sweep::run(quota counts) {
  std::vector<listed_case> cases = std::exchange(cases_, {});
  const bool has_double = test_queue().device().supports_double();
  std::erase_if(cases, [&](const listed_case& each) {
    return each.elements > most_elements() || (each.precision == float64 && !has_double);
  });
  const std::array<std::size_t, 5> quotas{counts.smoke, counts.light, counts.gpu, SIZE_MAX,
                                          SIZE_MAX};
  std::size_t wanted = quotas[static_cast<std::size_t>(test_depth())];
  int faults = 0;
  double worst = 0;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (between(1, cases.size() - i) > wanted) continue;  // Selection sampling keeps the order.
    --wanted;
    if (static_cast<int>(cases_seen_++ % slices()) != GetParam()) continue;
    const verdict result = cases[i].check();
    worst = std::max(worst, result.error_over_bound);
    if (result.fault.empty()) continue;
    ADD_FAILURE() << result.fault;
    ASSERT_LT(++faults, 10) << "the rest of this family is not run";
  }
  RecordProperty("worst_error_over_bound_to_case_" + std::to_string(cases_seen_),
                 std::to_string(worst));
}

std::size_t sweep::any_length(std::size_t most) {
  const double share = static_cast<double>(between(0, 1000)) / 1000;
  const auto target = static_cast<std::size_t>(std::lround(std::pow(most, share)));
  if (one_in(3)) return target;
  std::size_t length = 1;
  for (int tries = 0; tries < 24; ++tries) {
    const auto factor = pick<std::size_t>({2, 2, 2, 2, 2, 2, 3, 3, 3, 5, 5, 7, 11, 13});
    if (length * factor <= target) length *= factor;
  }
  return length;
}

sizes sweep::any_lengths(std::size_t rank, std::size_t points) {
  sizes lengths;
  while (lengths.size() < rank) {
    // An axis may take up to twice its even share of the logarithm.
    const double share = std::min(1.0, 2.0 / static_cast<double>(rank - lengths.size()));
    const std::size_t length = any_length(static_cast<std::size_t>(std::pow(points, share)));
    lengths.insert(lengths.begin() + static_cast<int>(between(0, lengths.size())), length);
    points /= length;
  }
  return lengths;
}

sweep::arrangement sweep::any_arrangement(const sizes& extents, std::size_t packed) {
  sizes order;
  for (std::size_t d = 0; d < extents.size(); ++d) {
    order.insert(order.begin() + static_cast<int>(between(0, order.size())), d);
  }
  std::stable_partition(order.begin(), order.end(), [&](std::size_t d) { return d == packed; });
  arrangement where{shape(extents.size()),
                    static_cast<std::int64_t>(one_in(2) ? between(1, 9) : 0)};
  std::size_t stride = order.front() != packed && one_in(4) ? between(2, 3) : 1;
  for (const std::size_t d : order) {
    where.strides[d] = static_cast<std::int64_t>(stride);
    if (d != packed && one_in(5)) {
      where.offset += static_cast<std::int64_t>(stride * (extents[d] - 1));
      where.strides[d] *= -1;
    }
    stride = stride * extents[d] + (one_in(3) ? between(1, 5) : 0);
  }
  return where;
}

any_descriptor sweep::any_transform(domain kind, const sizes& lengths) {
  any_descriptor fields(any_precision(), kind, lengths);
  if (kind != domain::trigonometric) return fields;
  fields.orthonormal = one_in(2);
  for (const std::size_t length : lengths) {  // The first kind, DCT-I, needs two samples.
    fields.kinds.push_back(static_cast<trigonometric_kind>(between(length == 1 ? 1 : 0, 7)));
  }
  return fields;
}

void sweep::vary_layout(any_descriptor& fields) {
  const std::size_t rank = fields.lengths.size();
  const bool real = fields.domain == domain::real;
  const bool in_place = one_in(3) && fields.forward_storage_type == fields.backward_storage_type;
  if (in_place) fields.placement = placement::in_place;
  if (one_in(3) && !(real && in_place)) fields.complex_storage = complex_storage::split;
  if (one_in(2)) fields.forward_scale = 0.3;
  if (one_in(2)) fields.backward_scale = -1.0 / 7;
  const bool small = count_of(fields.lengths) <= 1000;
  fields.number_of_transforms = small ? any_length(40) : between(1, 3);
  if (one_in(4)) return;

  sizes samples = fields.lengths, bins = samples;
  if (real) bins.back() = bins.back() / 2 + 1;
  if (!fields.forward_extents.empty()) samples = fields.forward_extents;
  if (!fields.backward_extents.empty()) bins = fields.backward_extents;
  if (small && one_in(3)) fields.outer_batches.resize(between(1, 2));
  sizes batches{fields.number_of_transforms};
  for (batch_axis& outer : fields.outer_batches) batches.push_back(outer.count = between(1, 3));
  samples.insert(samples.end(), batches.begin(), batches.end());
  bins.insert(bins.end(), batches.begin(), batches.end());

  arrangement first = any_arrangement(samples), second = any_arrangement(bins);
  if (in_place) {
    if (real) samples[rank - 1] = (samples[rank - 1] + 1) / 2;
    for (std::size_t d = 0; d < rank; ++d) bins[d] = std::max(bins[d], samples[d]);
    first = second = any_arrangement(bins, real ? rank - 1 : SIZE_MAX);
    if (real) {
      for (std::int64_t& stride : first.strides) stride *= 2;
      first.strides[rank - 1] = 1;
      first.offset *= 2;
    }
  }
  fields.forward_strides.assign(first.strides.data(), &first.strides[rank]);
  fields.backward_strides.assign(second.strides.data(), &second.strides[rank]);
  fields.forward_distance = first.strides[rank];
  fields.backward_distance = second.strides[rank];
  fields.forward_offset = first.offset;
  fields.backward_offset = second.offset;
  for (std::size_t i = 0; i < fields.outer_batches.size(); ++i) {
    fields.outer_batches[i].forward_distance = first.strides[rank + 1 + i];
    fields.outer_batches[i].backward_distance = second.strides[rank + 1 + i];
  }
}

}  // namespace tilefft::test
