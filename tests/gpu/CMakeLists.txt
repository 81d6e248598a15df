tilefft_add_test(gpu_planning
  SOURCES choices_test.cpp index_test.cpp planning_test.cpp sharing_test.cpp small_vector_test.cpp
  LABELS sanitize)

tilefft_add_test(gpu_kernels NO_RUN SOURCES cluster_test.cpp kernel_test.cpp paired_test.cpp ../api/main.cpp
  LIBRARIES test_support)
set(opencl TILEFFT_TEST_DEVICE=opencl:0 TILEFFT_TEST_LIMITS=tiny TILEFFT_TEST_DEPTH=light)
tilefft_test_run(gpu_kernels_pocl
  COMMAND gpu_kernels_tests --gtest_brief=1 --gtest_filter=-fused*:clusters*
  ENVIRONMENT ${opencl} OCL_ICD_VENDORS=pocl.icd)

# PoCL 3.1 miscompiles a fused kernel's barriers inside branches. Oclgrind runs them, one group
# after another, but takes every hand-over between groups for a race.
set(simulate bash ${PROJECT_SOURCE_DIR}/tests/support/oclgrind.sh $<TARGET_FILE:gpu_kernels_tests>)
tilefft_test_run(gpu_clusters_oclgrind COMMAND ${simulate} --gtest_filter=clusters*
  ENVIRONMENT TILEFFT_TEST_DEVICE=opencl:0 TILEFFT_TEST_LIMITS=clusters TILEFFT_TEST_DEPTH=light)
list(APPEND opencl OCLGRIND_NUM_THREADS=1 OCLGRIND_DATA_RACES=0)
tilefft_test_run(gpu_fused_oclgrind COMMAND ${simulate} --gtest_filter=fused*-*random*
  ENVIRONMENT ${opencl})
tilefft_test_run(gpu_fused_oclgrind_long COMMAND ${simulate} --gtest_filter=fused*random*
  ENVIRONMENT ${opencl} LABELS long)

set(cuda TILEFFT_TEST_DEVICE=cuda:0 TILEFFT_TEST_OPTIONAL=1)
tilefft_test_run(gpu_kernels_cuda COMMAND gpu_kernels_tests --gtest_filter=-clusters*
  ENVIRONMENT ${cuda} TILEFFT_TEST_LIMITS=tiny)
tilefft_test_run(gpu_clusters_cuda COMMAND gpu_kernels_tests --gtest_filter=clusters*
  ENVIRONMENT ${cuda} TILEFFT_TEST_LIMITS=clusters)
tilefft_test_run(gpu_full_size_cuda COMMAND gpu_kernels_tests --gtest_filter=full_size.*
  ENVIRONMENT ${cuda})

tilefft_test_run(gpu_fuzz_tunings
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/fuzz_tunings.sh fuzz_tunings 60 LABELS long)

tilefft_add_test(gpu_amd SOURCES amd_test.cpp ${PROJECT_SOURCE_DIR}/tools/fit_costs/cases.cpp
  LABELS long)
target_include_directories(gpu_amd_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(gpu_amd_tests PRIVATE TILEFFT_SUITE="${PROJECT_SOURCE_DIR}/bench/suite.txt")
