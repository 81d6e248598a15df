include(CMakeFindDependencyMacro)
# Only the C++ library needs Threads, which a project in Fortran alone could not look for.
if(CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED)
  find_dependency(Threads)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/tilefft-targets.cmake)

if(TARGET tilefft::c)
  include(${CMAKE_CURRENT_LIST_DIR}/tilefft-fortran.cmake)
  get_target_property(tilefft_headers tilefft::c INTERFACE_INCLUDE_DIRECTORIES)
  tilefft_add_fortran_module(${tilefft_headers}/tilefft.f90)
  unset(tilefft_headers)
endif()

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
