#include "plan/pass.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

namespace tilefft::planner {

std::int64_t scratch_array::count() const {
  std::int64_t last = 0;
  for (std::size_t d = 0; d < extents.size(); ++d) last += (extents[d] - 1) * strides[d];
  return last + 1;
}

scratch_array packed_like(element_type element, const shape& extents, const shape& like) {
  std::vector<std::size_t> order(extents.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::abs(like[a]) < std::abs(like[b]);
  });
  scratch_array array{element, extents, shape(extents.size())};
  std::int64_t stride = 1;
  for (const std::size_t d : order) {
    array.strides[d] = stride;
    stride *= extents[d];
  }
  return array;
}

side scratch_side(const program& whole, int index) {
  side way;
  way.role = array_role::scratch;
  way.index = index;
  way.element = whole.scratch[index].element;
  way.strides = whole.scratch[index].strides;
  return way;
}

int add_dimension(program& program) {
  for (pass& pass : program.passes) {
    pass.extents.push_back(1);
    pass.load.strides.push_back(0);
    pass.store.strides.push_back(0);
    if (pass.filter) pass.filter->strides.push_back(0);
  }
  const std::size_t count = program.passes.front().extents.size();
  for (scratch_array& array : program.scratch) {
    array.extents.resize(count, 1);
    array.strides.resize(count, 0);
  }
  return static_cast<int>(count) - 1;
}

bool is_transformed(const pass& step, int dimension) {
  return std::find(step.axes.begin(), step.axes.end(), dimension) != step.axes.end();
}

bool is_pointwise(const map& m) {
  using enum map_kind;
  switch (m.kind) {
    case alternate:
    case weigh_one:
    case phase:
    case conjugate:
    case twiddle:
    case chirp: return true;
    case window:
    case join:
    case reverse:
    case even_then_odd:
    case mirror_even:
    case mirror_odd:
    case fold:
    case cosine_bins:
    case halfcomplex:
    case hartley:
    case negate_index:
    case hermitian: break;
  }
  return false;
}

bool moves(const side& side, int dimension) {
  return std::ranges::any_of(side.maps, [&](const map& m) {
    return !is_pointwise(m) && (m.axis == dimension || m.other == dimension);
  });
}

bool can_slice(const program& program, std::span<const pass> passes, int dimension) {
  // Between these passes, a position on the dimension must mean the same elements in each.
  const auto agrees = [&](const pass& pass) {
    return pass.extents[dimension] == passes.front().extents[dimension] &&
           !is_transformed(pass, dimension) &&
           (&pass == &passes.front() || !moves(pass.load, dimension)) &&
           (&pass == &passes.back() || !moves(pass.store, dimension));
  };
  return std::ranges::count(program.coupled_dimensions, dimension) == 0 &&
         std::ranges::all_of(passes, agrees);
}

bool depends_on(const side& way, int dimension) {
  return way.callback || std::any_of(way.maps.begin(), way.maps.end(), [&](const map& m) {
           return m.axis == dimension || m.other == dimension;
         });
}

std::int64_t step_size(const side& way, int dimension) {
  std::int64_t weight = 1;
  for (const map& m : way.maps) {
    if (m.kind != map_kind::join) continue;
    if (m.axis == dimension) weight *= m.a;
    if (m.other == dimension) {
      weight *= m.b;
      dimension = m.axis;
    }
  }
  return std::abs(weight * way.strides[dimension]);
}

pass merge_batch_dimensions(pass step, const std::vector<int>& keep) {
  std::vector<const side*> sides{&step.load, &step.store};
  if (step.filter) sides.push_back(&*step.filter);
  const auto is_free = [&](int d) {
    return step.extents[d] > 1 && !is_transformed(step, d) &&
           std::find(keep.begin(), keep.end(), d) == keep.end() &&
           std::none_of(sides.begin(), sides.end(), [&](auto* s) { return depends_on(*s, d); });
  };
  const auto continues = [&](int inner, int outer) {
    return std::all_of(sides.begin(), sides.end(), [&](const side* s) {
      return s->strides[outer] == s->strides[inner] * step.extents[inner];
    });
  };
  const int count = static_cast<int>(step.extents.size());
  for (bool merged = true; merged;) {
    merged = false;
    for (int inner = 0; inner < count; ++inner) {
      for (int outer = 0; outer < count; ++outer) {
        if (inner == outer || !is_free(inner) || !is_free(outer) || !continues(inner, outer)) {
          continue;
        }
        for (spectrum_axis& axis : step.store.spectrum_axes) {
          if (axis.dimension == inner) axis.is_inner = true;
          if (axis.dimension != outer) continue;
          axis.dimension = inner;
          axis.weight *= step.extents[inner];
        }
        step.extents[inner] *= std::exchange(step.extents[outer], 1);
        merged = true;
      }
    }
  }
  return step;
}

}  // namespace tilefft::planner
