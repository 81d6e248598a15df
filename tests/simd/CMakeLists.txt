tilefft_add_test(simd SOURCES simd_test.cpp LABELS sanitize)
# Vectors wider than the target's registers are passed in memory, which GCC likes to mention.
target_compile_options(simd_tests PRIVATE -Wno-psabi)
