tilefft_add_test(math SOURCES math_test.cpp LABELS sanitize)
