#include "explain.hpp"

#include <algorithm>
#include <set>

#include "support/message.hpp"

namespace tilefft::mpi {
namespace {

std::string counted(std::size_t count, const char* noun) {
  return message(count, ' ', noun, count == 1 ? "" : "s");
}

std::string name_of(const problem& problem, dimension_set transformed) {
  if (transformed.none()) return "a copy";
  std::vector<int> axes;
  for (int axis = 0; axis < problem.common.axes; ++axis) {
    if (transformed[dimensions - problem.common.axes + axis]) axes.push_back(axis);
  }
  return message("the transform along ", axes);
}

std::string name_of(const problem& problem, const holding& own) {
  const box part = to_box(own, problem.common.axes);
  if (part.count() == 0) return "nothing";
  return message(part.extents, " at ", part.start,
                 part.order.empty() ? "" : message(" in the order ", part.order));
}

}  // namespace

std::string explain_boxes(const problem& problem, const route& path, int rank) {
  return message("rank ", rank, " of ", path.input.orders.size(), ": from ",
                 name_of(problem, path.input.of(rank)), " to ",
                 name_of(problem, path.output.of(rank)), '\n');
}

std::string explain_pass(const problem& problem, const local_pass& pass) {
  return message("pass: ", name_of(problem, pass.axes), '\n');
}

std::string explain_exchange(const problem& problem, const pipeline& job) {
  const std::int64_t element_bytes = problem.element_bytes(job.target.first.is_real);
  std::set<int> peers;
  std::int64_t sent = 0, largest = 0;
  for (const piece& part : job.pieces) {
    for (const auto& [peer, where] : part.outgoing) {
      if (peer == job.rank) continue;
      peers.insert(peer);
      sent += where.count() * element_bytes;
      largest = std::max(largest, where.count() * element_bytes);
    }
  }
  const bool overlaps = job.ring && job.pieces.size() > 1;
  return message(
      "exchange to ", name_of(problem, holding{job.target.where}), ": sends ", sent, " bytes to ",
      counted(peers.size(), "rank"), "\n  ", counted(job.pieces.size(), "piece"),
      overlaps ? ", overlapped" : "", ", in messages of up to ", largest, " bytes\n  packed by ",
      name_of(problem, job.packed), ", unpacked by ", name_of(problem, job.unpacked), '\n');
}

std::string explain_memory(const schedule& made) {
  return message("work arrays: ", made.bytes[first_work_array] + made.bytes[second_work_array],
                 " bytes, for a share of ", made.share_bytes, '\n');
}

}  // namespace tilefft::mpi
