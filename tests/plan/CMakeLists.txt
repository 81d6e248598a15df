tilefft_add_test(plan SOURCES layout_test.cpp LABELS sanitize)
