include(declarations.cmake)

tilefft_add_test(backend SOURCES backend_test.cpp)
