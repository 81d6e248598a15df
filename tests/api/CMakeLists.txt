tilefft_add_test(api NO_RUN
  SOURCES error_test.cpp example_test.cpp sweep.cpp transform_test.cpp
  LIBRARIES test_support)
