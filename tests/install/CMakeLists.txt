function(tilefft_install_test name case)
  tilefft_test_run(${name}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${case} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
    ENVIRONMENT CXX=${CMAKE_CXX_COMPILER} ${ARGN})
endfunction()

if(TILEFFT_INSTALL)
  tilefft_install_test(use_installed installed)
endif()
tilefft_install_test(use_subdirectory subdirectory)
tilefft_install_test(use_fetched fetched)
tilefft_install_test(use_without_cuda no_cuda)
tilefft_install_test(use_fetched_long fetched LABELS long)
tilefft_install_test(use_shared_long shared LABELS long)

# Never built here. It gives clang-tidy a command for the file.
add_executable(consumer EXCLUDE_FROM_ALL consumer.cpp)
target_link_libraries(consumer PRIVATE tilefft::tilefft)
