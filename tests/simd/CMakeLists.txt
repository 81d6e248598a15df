tilefft_add_test(simd SOURCES simd_test.cpp LABELS sanitize)
