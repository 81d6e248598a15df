# tilefft::mpi, which uses only tilefft's public API.

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3.0 QUIET GLOBAL COMPONENTS CXX)
if(NOT MPI_FOUND)
  message(STATUS "tilefft::mpi is left out: it needs MPI")
  return()
endif()

add_library(tilefft_mpi
  # The planner, which makes no MPI call.
  box.cpp exchange.cpp explain.cpp pipeline.cpp problem.cpp region.cpp route.cpp schedule.cpp
  # What runs its steps.
  channel.cpp communicator.cpp executor.cpp local_plan.cpp plan.cpp)
add_library(tilefft::mpi ALIAS tilefft_mpi)
target_include_directories(tilefft_mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)  # For support/ alone.
target_link_libraries(tilefft_mpi PUBLIC tilefft::tilefft MPI::MPI_CXX)
set_target_properties(tilefft_mpi PROPERTIES
  EXPORT_NAME mpi
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INSTALL_RPATH $ORIGIN
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
if(BUILD_SHARED_LIBS)
  tilefft_export_only(tilefft_mpi _ZN7tilefft3mpi* _ZNK7tilefft3mpi*)
endif()

# A set of its own, so that only those who ask for the component need MPI.
if(TILEFFT_INSTALL)
  install(TARGETS tilefft_mpi EXPORT tilefft-mpi-targets)
  install(EXPORT tilefft-mpi-targets NAMESPACE tilefft::
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/tilefft)
endif()
