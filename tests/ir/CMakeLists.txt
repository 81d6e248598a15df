tilefft_add_test(ir SOURCES memory_test.cpp ../api/main.cpp LIBRARIES test_support
  ENVIRONMENT TILEFFT_TEST_DEVICE=opencl:0 OCL_ICD_VENDORS=pocl.icd)
tilefft_test_run(ir_cuda COMMAND ir_tests --gtest_brief=1
  ENVIRONMENT TILEFFT_TEST_DEVICE=cuda:0 TILEFFT_TEST_OPTIONAL=1)
