find_package(FFTW REQUIRED COMPONENTS long_double)

add_library(test_support STATIC
  check.cpp
  describe.cpp
  device_array.cpp
  reference.cpp
  test_queue.cpp
)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_support PUBLIC tilefft::tilefft PRIVATE FFTW::long_double)
# The references spend their time in FFTW and in long double arithmetic, which no optimiser helps.
target_compile_options(test_support PRIVATE -O1)
