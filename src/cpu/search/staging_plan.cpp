#include "cpu/search/staging_plan.hpp"

#include <algorithm>

#include "cpu/search/machine.hpp"

namespace tilefft::cpu {

staging_plan plan_staging(const planner::side& side, bool load, const line_shape& shape,
                          scalar_type precision) {
  staging_plan plan{side, load, shape};
  const detail::callback_body* const callback = side.callback.get();
  plan.is_complex = (!callback ? side.element : load ? callback->to : callback->from).is_complex;
  plan.is_native = !callback && side.element.scalar == precision;

  const auto join = std::ranges::find(side.maps, planner::map_kind::join, &planner::map::kind);
  if (join != side.maps.end()) {
    plan.join = *join;
    plan.window = side.maps.at(join - side.maps.begin() + 1);
  }
  plan.runs = make_runs({side.maps.begin(), join}, load, shape.n);
  std::int64_t covered = 0;
  for (const run& r : plan.runs) {
    if (r.exponent_stride != 0 && !shape.keeps_factors) plan.makes_factors = true;
    if (!r.second) covered += r.count;
  }
  plan.covers_line = covered == shape.n;

  const std::int64_t points = std::min(shape.n, segment_points);
  const auto widest_element =
      static_cast<std::int64_t>(sizeof(math::complex<double>) / size_of(precision));
  if (plan.makes_factors) plan.factor_room = root_room(points);
  if (!plan.is_native) plan.value_room = 2 * points;
  if (callback) plan.outer_room = widest_element * points;
  return plan;
}

}  // namespace tilefft::cpu
