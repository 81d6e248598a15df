#include "cub.hpp"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

namespace tilefft::bench {

cudaError_t cub_reduce(cub_arrays a) {
  return cub::DeviceReduce::Sum(a.workspace, a.workspace_bytes, a.keys, a.keys_out, a.count,
                                a.stream);
}

cudaError_t cub_inclusive_scan(cub_arrays a) {
  return cub::DeviceScan::InclusiveSum(a.workspace, a.workspace_bytes, a.keys, a.keys_out, a.count,
                                       a.stream);
}

cudaError_t cub_radix_sort_keys(cub_arrays a) {
  return cub::DeviceRadixSort::SortKeys(a.workspace, a.workspace_bytes, a.keys, a.keys_out, a.count,
                                        0, 32, a.stream);
}

cudaError_t cub_radix_sort_pairs(cub_arrays a) {
  return cub::DeviceRadixSort::SortPairs(a.workspace, a.workspace_bytes, a.keys, a.keys_out,
                                         a.values, a.values_out, a.count, 0, 32, a.stream);
}

cudaError_t cub_merge_sort(cub_arrays a) {
  return cub::DeviceMergeSort::SortKeysCopy(a.workspace, a.workspace_bytes, a.keys, a.keys_out,
                                            a.count, cuda::std::less<>(), a.stream);
}

cudaError_t cub_histogram(cub_arrays a) {
  return cub::DeviceHistogram::HistogramEven(a.workspace, a.workspace_bytes,
                                             reinterpret_cast<const std::uint8_t*>(a.keys),
                                             a.keys_out, 257, 0, 256, 4 * a.count, a.stream);
}

}  // namespace tilefft::bench
