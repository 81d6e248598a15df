tilefft_add_test(plan SOURCES layout_test.cpp problem_test.cpp LIBRARIES test_support LABELS sanitize)
