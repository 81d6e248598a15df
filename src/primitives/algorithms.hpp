#pragma once

// What one primitive takes from another.

#include <tilefft/primitives.hpp>

#include "primitives/job.hpp"

namespace tilefft::detail::primitives {

void plan_copy(job& plan, const operand& from, const operand& to);

void plan_scan(job& plan, const sum_work& work, const scan_config& config);

void plan_merge_sort(job& plan, const sort_work& work, const merge_sort_config& config);

/// Checks a sort's arrays, and runs it.
event run_sort(const call& given, const sort_work& work, const std::function<void(job&)>& plan);

/// Adds to the counts. With `group_spans`, instead writes the count of bin b in span g to element
/// b * groups + g.
void plan_counting(job& plan, const histogram_work& work, const histogram_config& config,
                   const spans* group_spans = nullptr);

/// For each needle, how many items at the start of the haystack precede it.
std::vector<value> partition_points(const item_array& haystack, value length,
                                    const std::vector<item>& needles, item_function precedes);

}  // namespace tilefft::detail::primitives
