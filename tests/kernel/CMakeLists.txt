tilefft_add_test(kernel SOURCES traced_test.cpp branch_on_traced.cpp)

tilefft_test_run(kernel_branch
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -DTILEFFT_BRANCH
    -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/branch_on_traced.cpp)
set_tests_properties(kernel_branch PROPERTIES
  PASS_REGULAR_EXPRESSION "error: [^\n]*use tilefft::select")
