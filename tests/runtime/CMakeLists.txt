include(declarations.cmake)

tilefft_add_test(backend SOURCES backend_test.cpp)
tilefft_test_run(backend_oclgrind
  COMMAND bash ${PROJECT_SOURCE_DIR}/tests/support/oclgrind.sh $<TARGET_FILE:backend_tests>
    --gtest_brief=1 --gtest_filter=*KeepsKernels*/opencl)

tilefft_add_test(runtime NO_RUN
  SOURCES ../api/main.cpp cache_test.cpp disk_cache_test.cpp exit_test.cpp fork_test.cpp heap.cpp
    os_test.cpp process_test.cpp processors_test.cpp tuning_file_test.cpp
  LIBRARIES test_support ${CMAKE_DL_LIBS})
set(run runtime_tests --gtest_brief=1)
tilefft_test_run(runtime_cpu COMMAND ${run} ENVIRONMENT TILEFFT_TEST_DEPTH=light LABELS sanitize)
tilefft_test_run(runtime_cpu_long COMMAND ${run} ENVIRONMENT TILEFFT_TEST_SEED=2 LABELS long)
tilefft_test_run(runtime_pocl COMMAND ${run}
  ENVIRONMENT TILEFFT_TEST_DEVICE=opencl:0 OCL_ICD_VENDORS=pocl.icd TILEFFT_TEST_DEPTH=light)
tilefft_test_run(runtime_cuda COMMAND ${run}
  ENVIRONMENT TILEFFT_TEST_DEVICE=cuda:0 TILEFFT_TEST_DEPTH=gpu TILEFFT_TEST_OPTIONAL=1)

tilefft_test_run(build_identity COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/build_identity.sh
  ${CMAKE_COMMAND} ${PROJECT_SOURCE_DIR}/cmake/build_identity.cmake)

if(TILEFFT_CUDA_HEADERS)
  tilefft_add_test(cuda SOURCES cuda_test.cpp LIBRARIES test_support)
  target_include_directories(cuda_tests SYSTEM PRIVATE ${TILEFFT_CUDA_HEADERS})
endif()

if(TILEFFT_OPENCL_HEADERS)
  tilefft_add_test(opencl_memory NO_RUN
    SOURCES opencl_memory_test.cpp ../api/main.cpp LIBRARIES test_support)
  target_include_directories(opencl_memory_tests SYSTEM PRIVATE ${TILEFFT_OPENCL_HEADERS})
  tilefft_test_run(opencl_memory_pocl COMMAND opencl_memory_tests --gtest_brief=1
    ENVIRONMENT TILEFFT_TEST_DEVICE=opencl:0 OCL_ICD_VENDORS=pocl.icd)
endif()

tilefft_add_test(gpu_exit NO_RUN SOURCES gpu_exit_test.cpp)
tilefft_test_run(gpu_exit_pocl COMMAND gpu_exit_tests --gtest_brief=1
  ENVIRONMENT TILEFFT_TEST_DEVICE=opencl:0 OCL_ICD_VENDORS=pocl.icd)
tilefft_test_run(gpu_exit_cuda COMMAND gpu_exit_tests --gtest_brief=1
  ENVIRONMENT TILEFFT_TEST_DEVICE=cuda:0 TILEFFT_TEST_OPTIONAL=1)

add_subdirectory(stand_in)

# ThreadSanitizer needs a build of its own, and cannot follow threads across a fork.
list(GET TILEFFT_ISAS 0 isa)
tilefft_test_run(runtime_threads_long LABELS long ENVIRONMENT TILEFFT_NUM_THREADS=3
  COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/tsan
    --build-generator ${CMAKE_GENERATOR} --build-target runtime_tests --build-noclean
    --build-options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DTILEFFT_ISAS=${isa}
      -DCMAKE_BUILD_TYPE=Threads "-DCMAKE_CXX_FLAGS_THREADS=-Og -g1 -fsanitize=thread"
    --test-command tests/runtime_tests --gtest_filter=*.Threads*)
