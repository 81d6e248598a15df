// The user's own cl_mem: sub-buffers, and buffers that stand for host memory.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <numeric>

#include <tilefft/kernel.hpp>
#include <tilefft/memory.hpp>
#include <tilefft/primitives.hpp>

#include "runtime/common.hpp"
#include "runtime/opencl/loader.hpp"

// Calls OpenCL without linking it.
#define CL(name) reinterpret_cast<decltype(&(name))>(runtime::opencl::loader().library.find(#name))

namespace tilefft::test {
namespace {

using wide = std::complex<double>;

/// In elements of 4 or 8 bytes, half of this is as aligned as any device wants a sub-buffer.
constexpr std::size_t length = 256;

class opencl_memory_test : public testing::Test {
 protected:
  void TearDown() override { target.wait(); }

  template <class T>
  cl_mem buffer_of(T* values, std::size_t count, cl_mem_flags flags) {
    cl_context context = nullptr;
    CL(clGetCommandQueueInfo)
    (static_cast<cl_command_queue>(target.native_handle()), CL_QUEUE_CONTEXT, sizeof(cl_context),
     &context, nullptr);
    return keep(CL(clCreateBuffer)(context, flags, count * sizeof(T), values, nullptr));
  }

  template <class T>
  cl_mem copy_of(std::vector<T> values) {
    return buffer_of(values.data(), values.size(), CL_MEM_COPY_HOST_PTR);
  }

  /// A buffer that uses a copy of `values` in host memory, 8 bytes past a multiple of 16.
  template <class T>
  cl_mem in_unaligned_host_memory(const std::vector<T>& values) {
    auto* const start = reinterpret_cast<T*>(&host_.emplace_back(2 * values.size() + 1)[1]);
    std::ranges::copy(values, start);
    return buffer_of(start, values.size(), CL_MEM_USE_HOST_PTR);
  }

  template <class T>
  cl_mem part_of(cl_mem whole, std::size_t first, std::size_t count = length) {
    const cl_buffer_region region{first * sizeof(T), count * sizeof(T)};
    return keep(CL(clCreateSubBuffer)(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
  }

  template <class T>
  std::vector<T> read(cl_mem memory, std::size_t count = length) const {
    std::vector<T> values(count);
    read_bytes(target, opencl_memory<T>(memory), std::as_writable_bytes(std::span(values)));
    return values;
  }

  const queue& target = test_queue();

 private:
  cl_mem keep(cl_mem memory) {
    EXPECT_NE(memory, nullptr);
    return memories_.emplace_back(memory).get();
  }

  std::vector<std::vector<double>> host_;
  std::vector<runtime::opencl::owned<cl_mem>> memories_;
};

/// The message of the invalid_configuration that `call` throws.
std::string refusal_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const invalid_configuration& refusal) {
    return refusal.what();
  }
  return "it was accepted";
}

#define EXPECT_REFUSED(call, words) \
  EXPECT_NE(refusal_of([&] { call; }).find(words), std::string::npos)

TEST_F(opencl_memory_test, TransformsRefuseSubBuffersThatOverlap) {
  cl_mem whole = copy_of(std::vector<complex>(2 * length, 1));
  const auto part = [&](std::size_t first) {
    return opencl_memory<complex>(part_of<complex>(whole, first));
  };
  const plan transform = complex_descriptor({length}).commit(target);
  EXPECT_REFUSED(transform.compute_forward(part(0), part(length / 2)), "overlaps");
  EXPECT_REFUSED(transform.compute_forward(part(length / 2), part(0)), "overlaps");
  EXPECT_REFUSED(transform.compute_forward(part(0), part(0)), "overlaps");
  EXPECT_REFUSED(transform.compute_forward(opencl_memory<complex>(whole), part(length / 2)),
                 "overlaps");
  transform.compute_forward(part(0), part(length));
  const std::vector<complex> result = read<complex>(whole, 2 * length);
  EXPECT_EQ(result[0], complex(1));
  EXPECT_EQ(result[length], complex(length));
}

TEST_F(opencl_memory_test, SoDoConvolutionsAndWorkspace) {
  cl_mem whole = copy_of(std::vector<complex>(2 * length, 1));
  convolution_descriptor<float, domain::complex> fields({length}, {3});
  fields.mode = convolution_mode::circular;
  const convolution_plan convolution = fields.commit(target);
  const prepared_filter filter = convolution.prepare_filter(opencl_memory<complex>(whole));
  EXPECT_REFUSED(convolution.compute(opencl_memory<complex>(part_of<complex>(whole, 0)), filter,
                                     opencl_memory<complex>(part_of<complex>(whole, length / 2))),
                 "overlaps");

  complex_descriptor long_line({1 << 20});
  long_line.placement = placement::in_place;
  const plan transform = long_line.commit(target);
  const std::size_t bytes = transform.workspace_bytes();
  ASSERT_GT(bytes, 0U);
  const buffer<complex> data(target, (1 << 20) + bytes);
  auto* const memory = static_cast<cl_mem>(data.native_handle());
  const output_data scratch = opencl_memory<complex>(part_of<complex>(memory, length, bytes));
  EXPECT_REFUSED(transform.compute_forward(opencl_memory<complex>(memory), {.workspace = scratch}),
                 "workspace overlaps");
}

TEST_F(opencl_memory_test, TwoBuffersOverTheSameHostMemoryOverlap) {
  std::vector<complex> host(2 * length);
  cl_mem first = buffer_of(host.data(), length, CL_MEM_USE_HOST_PTR);
  cl_mem second = buffer_of(&host[length / 2], length, CL_MEM_USE_HOST_PTR);
  EXPECT_REFUSED(
      fft(target, {length}, {0}, opencl_memory<complex>(first), opencl_memory<complex>(second)),
      "overlaps");
  EXPECT_REFUSED(launch(
                     target, items(1), [](auto, auto, auto) {}, slice<float>(first, length),
                     slice<float>(second, length)),
                 "same host memory");
}

TEST_F(opencl_memory_test, PrimitivesKnowWhereSubBuffersLie) {
  std::vector<int> values(2 * length);
  std::iota(values.rbegin(), values.rend(), 0);
  cl_mem whole = copy_of(values);
  const auto part = [&](std::size_t first) {
    return slice<int>(part_of<int>(whole, first), length);
  };
  EXPECT_REFUSED(inclusive_scan(target, part(0), part(length / 2), std::plus()), "overlaps");
  EXPECT_REFUSED(inclusive_scan(target, slice<int>(whole, length), part(length / 2), std::plus()),
                 "overlaps");

  // One pass of a radix sort must know that these are the same elements.
  radix_sort_keys(target, slice<int>(whole, 2 * length).subslice(length, length), part(length),
                  {.end_bit = 8});
  std::sort(values.begin() + length, values.end());
  EXPECT_EQ(read<int>(whole, 2 * length), values);
}

TEST_F(opencl_memory_test, AKernelSeesItsWritesThroughAnOverlappingSubBuffer) {
  cl_mem whole = copy_of(std::vector<int>(2 * length));
  const auto kernel = [](auto item, auto low, auto high) {
    scalar_store(low + item.id() + length / 2, 5);
    scalar_store(high + item.id(), scalar_load(high + item.id()) + 2);
  };
  launch(target, items(length / 2), kernel, slice<int>(part_of<int>(whole, length / 2), length),
         slice<int>(part_of<int>(whole, length), length));
  std::vector<int> expected(2 * length);
  std::fill_n(&expected[length], length / 2, 7);
  EXPECT_EQ(read<int>(whole, 2 * length), expected);
}

// Intel's compiler for CPUs takes some guards of this form to be always true.
TEST_F(opencl_memory_test, AKernelWritesNothingPastAGuardThatSubtracts) {
  cl_mem marks = copy_of(std::vector<int>(length));
  const auto kernel = [](auto group, auto out) {
    group.phase([&](auto item) {
      const auto rest = 64 - cast<int>(cast<unsigned>(group.id()) % 3U) * 22;
      const auto count = select(22 < rest, 22, rest);
      scalar_store(out + item.id(), 1, cast<int>(item.local_id()) - count < 3);
    });
  };
  launch(target, groups(3, 32), kernel, slice<int>(marks, length));
  std::vector<int> expected(length);
  for (const int first : {0, 32, 64}) std::fill_n(&expected[first], first < 64 ? 25 : 23, 1);
  EXPECT_EQ(read<int>(marks), expected);
}

TEST_F(opencl_memory_test, HostMemoryNeedsOnlyTheAlignmentOfAScalar) {
  cl_mem in = in_unaligned_host_memory(std::vector<wide>(2 * length, 1));
  cl_mem out = in_unaligned_host_memory(std::vector<wide>(length));
  const plan transform = descriptor<double, domain::complex>({length}).commit(target);
  for (cl_mem from : {in, part_of<wide>(in, length)}) {
    transform.compute_forward(opencl_memory<wide>(from), opencl_memory<wide>(out));
    EXPECT_EQ(read<wide>(out)[0], wide(length));
  }

  tilefft::transform(target, slice<wide>(in, length), slice<wide>(out, length),
                     [](auto z) { return z + z; });
  EXPECT_EQ(read<wide>(out), std::vector<wide>(length, 2));

  constexpr std::size_t many = 1 << 16;
  cl_mem ones = in_unaligned_host_memory(std::vector<double>(many, 1));
  cl_mem scratch = in_unaligned_host_memory(std::vector<double>(many));
  reduce(target, slice<double>(ones, many), slice<double>(out, 1), std::plus(),
         {.workspace = slice<std::byte>(scratch, many)});
  EXPECT_EQ(read<double>(out)[0], many);
}

TEST_F(opencl_memory_test, HostMemoryThatLacksEvenThatIsRefused) {
  std::vector<char> host(length * sizeof(complex) + 1);
  cl_mem odd = buffer_of(&host[1], host.size() - 1, CL_MEM_USE_HOST_PTR);
  const output_data data = opencl_memory<complex>(odd);
  const slice<float> reals(odd, length);
  EXPECT_REFUSED(fft(target, {length}, {0}, data, data), "not aligned");
  EXPECT_REFUSED(inclusive_scan(target, reals, reals, std::plus()), "not aligned");
  EXPECT_REFUSED(launch(
                     target, items(1), [](auto, auto) {}, reals),
                 "not aligned");
}

}  // namespace
}  // namespace tilefft::test
