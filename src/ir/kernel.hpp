#pragma once

// A kernel as plain data: pure values, which the printer places where they are needed, and ordered
// statements.
//
// Names in the code follow OpenCL. In CUDA's words, a `group` is a thread block, a `sub_group` is a
// warp, `local` memory is shared memory, and a compute unit is an SM.

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <vector>

#include <tilefft/kernel/trace.hpp>

#include "support/small_vector.hpp"

namespace tilefft::ir {

using id = detail::value_id;
using detail::operation;

inline constexpr id none = -1;

/// The scalar types in their order, then two that memory does not hold.
enum class type : std::uint8_t {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  half,
  bfloat16,
  float32,
  float64,
  boolean,
  /// An exact integer with a known range. It is computed in 32 bits where the range allows.
  index,
};

constexpr type type_of(scalar_type scalar) { return static_cast<type>(scalar); }
static_assert(type_of(scalar_type::half) == type::half &&
              type_of(scalar_type::float64) == type::float64);

constexpr bool is_real(type t) { return t == type::float32 || t == type::float64; }
constexpr bool is_narrow(type t) { return t == type::half || t == type::bfloat16; }

/// Of a type that memory holds.
constexpr int bytes_of(type t) { return static_cast<int>(size_of(static_cast<scalar_type>(t))); }
constexpr type unsigned_type(int bytes) {
  return static_cast<type>(2 * std::countr_zero(static_cast<unsigned>(bytes)) + 1);
}

/// Both ends belong to it.
struct interval {
  std::int64_t low = 0, high = 0;

  friend bool operator==(interval, interval) = default;
};

/// A multiple of an index.
struct term {
  id addend;
  std::int64_t multiplier;

  friend bool operator==(const term&, const term&) = default;
};

/// In the order of their ids.
using terms = std::span<const term>;

enum class node_kind : std::uint8_t {
  constant,
  argument,  ///< Number `integer`.
  thread,
  group,
  counter,  ///< Of the loop that is statement number `integer`.
  apply,
  /// operands[0] * operands[1] + operands[2], rounded once. `integer` holds its `negations`.
  multiply_add,
  convert,
  reinterpret,
  sum,     ///< `integer` plus the addends, none of which is a sum or a constant.
  loaded,  ///< Lane `operands[0]` of what statement number `integer` gives.
};

/// The bits that give the signs of a multiply-add's terms.
enum negations : std::uint8_t { negated_product = 1, negated_addend = 2 };

struct node {
  node_kind kind = node_kind::constant;
  ir::type type = type::index;
  operation op = operation::add;
  std::array<id, 3> operands{none, none, none};
  std::int64_t integer = 0;  ///< A real constant keeps the bits of its double here.
  terms addends{};           ///< Once it is part of a kernel, they lie in kernel::term_memory.
  interval range{};          ///< Of an index.
  bool wide = false;         ///< An index that needs 64 bits.
  bool varying = false;      ///< It may differ between the threads of a group.
};

/// What the caches should know of the accesses to an array.
enum class usage : std::uint8_t {
  plain,
  read_only,  ///< Nothing writes it while the kernel runs.
  streaming,  ///< Each element is used once.
  shared,     ///< Other groups of this launch write it.
  polled,     ///< The same, with no other ordering: an access of one word is atomic.
};

/// Scalars in shared memory, or from `start` on in the memory that an argument points to.
struct array {
  ir::type type = type::float32;
  int argument = none;  ///< None for shared memory.
  id start = none;
  ir::usage usage = usage::plain;
  /// Scalar 0 is aligned for a pair, so that two neighbours can move in one access.
  bool pairs = true;
  /// Tells apart arrays whose starts are filled in later.
  int label = 0;
  /// Its addresses count bytes, not scalars.
  bool by_bytes = false;

  friend bool operator==(const array&, const array&) = default;
};

/// Scalar number base + index + offset of an array. Only `index` differs between threads.
struct address {
  int array = none;
  id base = none, index = none;
  std::int64_t offset = 0;
  /// In shared memory, the rank within the cluster of the group that has it. None for one's own.
  id owner = none;

  friend bool operator==(const address&, const address&) = default;
};

/// Each gives the value that memory held before.
enum class atomic_operation : std::uint8_t {
  add,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor,
  exchange,
  compare_exchange,
};

/// What all the lanes of a warp do together, on 32 bits.
enum class lane_operation : std::uint8_t {
  shuffle,       ///< The value of the lane that the second operand names.
  shuffle_up,    ///< That of the lane so many below, or its own if there is none.
  shuffle_down,  ///< The same, from a higher lane.
  ballot,        ///< A bit for each lane whose condition holds.
  match,         ///< A bit for each lane that has the same value.
  match_bit,     ///< The same, for the one bit that the second operand has.
};

enum class scope : std::uint8_t { sub_group, group, device };

/// What the threads of a cluster wait for. A barrier that ordered all their accesses would also
/// wait for global memory, and cost a tenth of a tile's time.
enum class cluster_event : std::uint8_t {
  arrival,     ///< Every group has come this far. It orders no access.
  own_memory,  ///< The same, and each has finished its accesses to its own shared memory.
  pushes,      ///< This group has received all its `pushed_bytes`. A kernel waits so only once.
};

inline constexpr int sub_group_lanes = 32;

enum class statement_kind : std::uint8_t {
  load,  ///< Gives 0 where the condition fails.
  store,
  prefetch,      ///< Fetches the sector at an address into the cache.
  prefetch_run,  ///< The same for values[0] bytes, and the thread does not wait for any of them.
  /// The cache line that starts first among the next values[0] bytes is not written back, if it
  /// lies wholly within them. Its data becomes undefined, as if by a store.
  discard,
  barrier,
  cluster_barrier,
  begin_branch,
  begin_loop,  ///< Runs values[0] times.
  end_block,
  wait,    ///< Until a counter reaches values[0].
  signal,  ///< Adds 1 to a counter, once the group's earlier stores can be seen by all.
  atomic,
  across_lanes,
  /// Orders a thread's accesses, as the threads in its scope see them. For a warp it is also a
  /// barrier.
  fence,
  declare,  ///< A variable, which starts as values[0].
  read,
  assign,
  begin_forever,
  leave,  ///< The innermost loop, where the condition holds.
};

struct statement {
  statement_kind kind = statement_kind::barrier;
  id condition = none;
  address at{};
  int lanes = 1;  ///< The width of a vector access: 1, 2 or 4 scalars.
  small_vector<id, 4> values{};
  /// The atomic_operation, lane_operation, scope or cluster_event, or the statement that
  /// declares the variable.
  int which = 0;
  id values_before = 0;  ///< How many values were made before it.
};

struct argument {
  ir::type type = type::index;  ///< Unused for a pointer. An index is passed in 64 bits.
  bool is_pointer = false;
};

struct kernel {
  std::string name;
  int threads = 1;
  /// The occupancy to compile for, in groups per compute unit. It caps the registers of a thread.
  int resident_groups = 1;
  std::int64_t local_bytes = 0;
  /// So many consecutive groups form a cluster. A group's rank is its number modulo this.
  int cluster_groups = 1;
  /// A push is a store of a pair of reals that names an owner. Each group receives this many bytes
  /// of them, and counts those in the last 16 bytes of its shared memory.
  std::int64_t pushed_bytes = 0;
  /// Its multiply-adds are explicit, and the compiler must form no others. See contraction.hpp.
  bool rounds_as_written = false;
  std::vector<argument> arguments;
  std::vector<array> arrays;
  std::vector<node> nodes;
  std::vector<statement> body;
  std::shared_ptr<std::pmr::memory_resource> term_memory;
};

}  // namespace tilefft::ir
