#include "bench/workload.hpp"

#include <functional>
#include <numeric>

#include "cli/shape.hpp"

namespace tilefft::bench {

std::size_t workload::points() const {
  return std::accumulate(lengths.begin(), lengths.end(), std::size_t{1}, std::multiplies<>());
}

array_layout workload::input() const {
  const element_type element{precision,
                             kind == kind::c2c || kind == kind::col || kind == kind::conv};
  if (kind == kind::col) return {element, points(), batch, 1, batch};
  return {element, points(), 1, kind == kind::power ? hop : points(), batch};
}

array_layout workload::output() const {
  if (kind != kind::r2c && kind != kind::power) return input();
  const std::size_t bins = points() / lengths.back() * (lengths.back() / 2 + 1);
  return {{precision, kind == kind::r2c}, bins, 1, bins, batch};
}

workload workload::filling(std::size_t bytes) const {
  const std::size_t room = bytes / size_of(input().element);
  const std::size_t each = kind == kind::power ? hop : points();
  workload sized = *this;
  sized.batch = room < points() ? 1 : (room - points()) / each + 1;
  sized.working_set = bytes;
  return sized;
}

std::string workload::title() const {
  return precision_name() + ' ' + kind_name() + ' ' + cli::format_shape(lengths) + " *" +
         std::to_string(batch);
}

}  // namespace tilefft::bench
