add_executable(tilefft-demo demo.cpp)
target_link_libraries(tilefft-demo PRIVATE tilefft::tilefft)

foreach(name blur peaks poisson spectrogram)
  add_executable(example-${name} ${name}.cpp)
  target_link_libraries(example-${name} PRIVATE tilefft::tilefft)
endforeach()

if(TARGET tilefft::mpi)
  add_executable(example-poisson-mpi poisson_mpi.cpp)
  target_link_libraries(example-poisson-mpi PRIVATE tilefft::mpi)
endif()
