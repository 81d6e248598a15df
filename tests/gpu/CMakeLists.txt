tilefft_add_test(gpu_planning SOURCES index_test.cpp planning_test.cpp LABELS sanitize)

tilefft_add_test(gpu_kernels NO_RUN SOURCES kernel_test.cpp ../api/main.cpp LIBRARIES test_support)
tilefft_test_run(gpu_kernels_pocl COMMAND gpu_kernels_tests --gtest_brief=1
  ENVIRONMENT TILEFFT_TEST_DEVICE=opencl:0 OCL_ICD_VENDORS=pocl.icd TILEFFT_TEST_LIMITS=tiny
    TILEFFT_TEST_DEPTH=light)
set(cuda TILEFFT_TEST_DEVICE=cuda:0 TILEFFT_TEST_OPTIONAL=1)
tilefft_test_run(gpu_kernels_cuda COMMAND gpu_kernels_tests --gtest_brief=1
  ENVIRONMENT ${cuda} TILEFFT_TEST_LIMITS=tiny)
tilefft_test_run(gpu_full_size_cuda COMMAND gpu_kernels_tests --gtest_filter=full_size.*
  ENVIRONMENT ${cuda})

tilefft_test_run(gpu_fuzz_tunings
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/fuzz_tunings.sh fuzz_tunings 60 LABELS long)
