if(NOT TARGET tilefft-demo)
  return()
endif()

# Each example checks its own result.
tilefft_test_run(example_demo COMMAND tilefft-demo cpu)
foreach(name blur peaks poisson spectrogram)
  foreach(device cpu opencl)
    tilefft_test_run(example_${name}_${device} COMMAND example-${name} ${device})
  endforeach()
endforeach()
