# `make test-python` runs the same script without JAX.
tilefft_test_run(python COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh LABELS long)
