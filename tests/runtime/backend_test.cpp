// The back ends alone, with kernels written by hand.

#include <gtest/gtest.h>

#include <future>
#include <numeric>

#include <tilefft/error.hpp>

#include "runtime/cuda/cuda.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "runtime/opencl/opencl.hpp"
#include "support/message.hpp"

namespace tilefft::runtime {
namespace {

constexpr int threads = 64;

/// Reverses each group's numbers through local memory, and adds to them.
kernel_source reversal(backend kind, std::size_t local_bytes = threads * sizeof(int)) {
  const std::size_t last = local_bytes / sizeof(int) - 1;
  const std::string head =
      kind == backend::cuda
          ? "extern \"C\" __global__ void __launch_bounds__(64) reverse(int* data, int add) {\n"
            "extern __shared__ int tile[]; int t = threadIdx.x, g = blockIdx.x;\n"
          : message(
                "__kernel __attribute__((reqd_work_group_size(64, 1, 1)))\n"
                "void reverse(__global int* data, int add) { __local int tile[",
                last + 1, "]; int t = get_local_id(0), g = get_group_id(0);\n");
  const char* const barrier =
      kind == backend::cuda ? "__syncthreads();" : "barrier(CLK_LOCAL_MEM_FENCE);";
  return {"reverse",
          message(head, "tile[", last, " - t] = data[g * 64 + t];", barrier,
                  "data[g * 64 + t] = tile[", last, " - 63 + t] + add; }"),
          threads, local_bytes};
}

class backends : public testing::TestWithParam<backend> {
 protected:
  void SetUp() override {
    const device_list& list = GetParam() == backend::cuda ? cuda_devices() : opencl_devices();
    if (list.devices.empty()) GTEST_SKIP() << list.missing;
    target = list.devices.front()->make_queue();
    std::vector<int> ramp(count);
    std::iota(ramp.begin(), ramp.end(), 0);
    data = target->context->allocate(count * sizeof(int), ramp.data());
  }

  void launch(queue& on, kernel& code, int add) const {
    const std::array<kernel_argument, 2> arguments{
        {{reinterpret_cast<std::uintptr_t>(data->handle), sizeof(void*)},
         {static_cast<std::uint64_t>(add), sizeof(int)}}};
    on.launch(code, count / threads, arguments);
  }

  [[nodiscard]] std::vector<int> result(queue& from) const {
    std::vector<int> values(count);
    from.read(data->handle, 0, values.data(), count * sizeof(int));
    return values;
  }

  static std::vector<int> expected(bool reversed, int add) {
    std::vector<int> values(count);
    for (int i = 0; i < count; ++i) values[i] = (reversed ? i ^ (threads - 1) : i) + add;
    return values;
  }

  static constexpr int count = 70'000 * threads;  // More groups than 16 bits can count.
  std::shared_ptr<queue> target;
  std::shared_ptr<memory> data;
};

TEST_P(backends, RunsAKernelWithAllItsLocalMemory) {
  const auto most = static_cast<std::size_t>(target->context->device->limits.group_local_bytes);
  auto code = target->context->compile(reversal(GetParam(), most));
  ASSERT_NE(code, nullptr);
  EXPECT_EQ(code->spilled_bytes(), 0U);
  launch(*target, *code, 5);
  code.reset();  // While it runs.
  EXPECT_EQ(result(*target), expected(true, 5));
}

TEST_P(backends, DeclinesAKernelThatCannotRun) {
  const device_limits& limits = target->context->device->limits;
  EXPECT_EQ(target->context->compile(reversal(GetParam(), limits.group_local_bytes + 4)), nullptr);
  kernel_source crowded = reversal(GetParam());
  crowded.threads = limits.max_group_threads + 1;
  EXPECT_EQ(target->context->compile(crowded), nullptr);
  EXPECT_THROW(target->context->compile({"broken", "not a program", 1, 0}), device_error);
}

TEST_P(backends, CompilesOnThreadsAndOrdersQueuesByEvents) {
  const auto compile = [&] { return target->context->compile(reversal(GetParam())); };
  auto elsewhere = std::async(std::launch::async, compile);
  const auto first = compile(), second = elsewhere.get();
  const auto other = target->context->device->make_queue();
  ASSERT_EQ(other->context, target->context);

  std::shared_ptr<event> done;
  for (int round = 0; round < 5; ++round) {
    launch(*target, *first, 1);
    other->wait_for(*target->record());
    launch(*other, *second, 2);
    done = other->record();
    target->wait_for(*done);
  }
  done->wait();
  EXPECT_TRUE(done->is_complete());
  EXPECT_NE(done->native_handle(), nullptr);
  EXPECT_EQ(result(*target), expected(false, 15));
}

TEST_P(backends, WritesAndFillsParts) {
  const std::array<int, 2> patch{-1, -1};
  target->write(data->handle, 8 * sizeof(int), patch.data(), sizeof(patch));
  target->fill_zero(data->handle, 2 * sizeof(int), 3 * sizeof(int));
  target->fill_zero(data->handle, 9 * sizeof(int) + 1, 3);
  std::vector<int> wanted = expected(false, 0);
  wanted[2] = wanted[3] = wanted[4] = 0;
  wanted[8] = -1;
  wanted[9] = 0xFF;
  EXPECT_EQ(result(*target), wanted);
}

TEST_P(backends, KnowsSizesAndRefusesWhatItCannotHold) {
  detail::array_view array;
  array.handle = data->handle;
  array.is_opencl_memory = GetParam() == backend::opencl;
  EXPECT_EQ(target->context->reachable_bytes(array, "input"), data->bytes);
  array.is_opencl_memory = !array.is_opencl_memory;
  EXPECT_THROW(target->context->reachable_bytes(array, "input"), invalid_configuration);
  EXPECT_THROW(target->context->allocate(std::size_t{1} << 50), out_of_memory);
  EXPECT_EQ(result(*target), expected(false, 0));
}

TEST_P(backends, AWrappedQueueSharesTheContext) {
  void* const native = target->native_handle();
  const auto wrapped = GetParam() == backend::cuda
                           ? wrap_cuda_stream(static_cast<CUstream_st*>(native))
                           : wrap_opencl_queue(static_cast<_cl_command_queue*>(native));
  EXPECT_EQ(wrapped->context, target->context);
  EXPECT_EQ(result(*wrapped), expected(false, 0));
}

INSTANTIATE_TEST_SUITE_P(, backends, testing::Values(backend::cuda, backend::opencl),
                         [](const auto& test) {
                           return test.param == backend::cuda ? "cuda" : "opencl";
                         });

TEST(nvrtc, CompilesWithNoDriver) {
  try {
    cuda::nvrtc_version();
  } catch (const unsupported_configuration& missing) {
    GTEST_SKIP() << missing.what();
  }
  const std::string text = reversal(backend::cuda).text;
  const cuda::compiled exact = cuda::compile_cuda(text, 90, {"-Xptxas=-v"});
  EXPECT_TRUE(exact.image.starts_with("\177ELF"));
  EXPECT_NE(exact.log.find("registers"), std::string::npos) << exact.log;
  EXPECT_NE(cuda::compile_cuda(text, 990).image.find(".entry reverse"), std::string::npos);
  EXPECT_THROW(cuda::compile_cuda(text, 10), unsupported_configuration);

  const cuda::compiled broken = cuda::compile_cuda("not a program", 90);
  EXPECT_TRUE(broken.image.empty());
  EXPECT_NE(broken.log.find("error"), std::string::npos);
}

}  // namespace
}  // namespace tilefft::runtime
