tilefft_add_test(api NO_RUN
  SOURCES sweep.cpp transform_test.cpp
  LIBRARIES test_support)
