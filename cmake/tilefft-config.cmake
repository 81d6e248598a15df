include(CMakeFindDependencyMacro)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/tilefft-targets.cmake)

# tilefft::mpi is loaded only on request, so that other users need no MPI.
if("mpi" IN_LIST tilefft_FIND_COMPONENTS)
  find_package(MPI 3.0 QUIET COMPONENTS CXX)
  if(MPI_CXX_FOUND)
    include(${CMAKE_CURRENT_LIST_DIR}/tilefft-mpi-targets.cmake OPTIONAL)
  endif()
  if(TARGET tilefft::mpi)
    set(tilefft_mpi_FOUND TRUE)
  elseif(tilefft_FIND_REQUIRED_mpi)
    set(tilefft_FOUND FALSE)
    set(tilefft_NOT_FOUND_MESSAGE
      "The component mpi needs an MPI, both here and where tilefft was built.")
  endif()
endif()
