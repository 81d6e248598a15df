#include "explain.hpp"

#include <algorithm>
#include <set>

#include "support/message.hpp"

namespace tilefft::mpi {
namespace {

std::string counted(std::size_t count, const char* noun) {
  return message(count, ' ', noun, count == 1 ? "" : "s");
}

std::string name_of(const problem& task, dimension_set transformed) {
  if (transformed.none()) return "a copy";
  std::vector<int> axes;
  for (int axis = 0; axis < task.common.axes; ++axis) {
    if (transformed[dimensions - task.common.axes + axis]) axes.push_back(axis);
  }
  return message("the transform along ", axes);
}

std::string name_of(const problem& task, const holding& held) {
  const box part = to_box(held, task.common.axes);
  if (part.count() == 0) return "nothing";
  return message(part.extents, " at ", part.start,
                 part.order.empty() ? "" : message(" in the order ", part.order));
}

}  // namespace

std::string explain_boxes(const problem& task, const route& path, int rank) {
  return message("rank ", rank, " of ", path.input.orders.size(), ": from ",
                 name_of(task, path.input.of(rank)), " to ", name_of(task, path.output.of(rank)),
                 '\n');
}

std::string explain_pass(const problem& task, const local_pass& pass) {
  return message("pass: ", name_of(task, pass.axes), '\n');
}

std::string explain_exchange(const problem& task, const pipeline& job) {
  const std::int64_t element_bytes = task.element_bytes(job.target.first.is_real);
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
  return message("exchange to ", name_of(task, holding{job.target.where}), ": sends ", sent,
                 " bytes to ", counted(peers.size(), "rank"), "\n  ",
                 counted(job.pieces.size(), "piece"), overlaps ? ", overlapped" : "",
                 ", in messages of up to ", largest, " bytes\n  packed by ",
                 name_of(task, job.packed), ", unpacked by ", name_of(task, job.unpacked), '\n');
}

std::string explain_memory(const schedule& made) {
  return message("work arrays: ", made.bytes[first_work_array] + made.bytes[second_work_array],
                 " bytes, for a share of ", made.share_bytes, '\n');
}

}  // namespace tilefft::mpi
