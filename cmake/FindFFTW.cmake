# Finds FFTW 3, a reference for the tests and a peer for the benchmark.
#
# The components are float, double, long_double, float_threads and double_threads. Each that is
# found gives a target FFTW::<component>. Static libraries come first, so that a test program can be
# copied to a machine without FFTW.

find_path(FFTW_INCLUDE_DIR fftw3.h)

set(FFTW_float_NAME fftw3f)
set(FFTW_double_NAME fftw3)
set(FFTW_long_double_NAME fftw3l)
set(FFTW_float_threads_NAME fftw3f_threads)
set(FFTW_double_threads_NAME fftw3_threads)
set(FFTW_long_double_threads_NAME fftw3l_threads)

foreach(component IN LISTS FFTW_FIND_COMPONENTS)
  set(name ${FFTW_${component}_NAME})
  find_library(FFTW_${component}_LIBRARY NAMES lib${name}.a ${name})
  if(NOT FFTW_INCLUDE_DIR OR NOT FFTW_${component}_LIBRARY)
    continue()
  endif()
  set(FFTW_${component}_FOUND TRUE)
  if(NOT TARGET FFTW::${component})
    add_library(FFTW::${component} UNKNOWN IMPORTED)
    set_target_properties(FFTW::${component} PROPERTIES
      IMPORTED_LOCATION ${FFTW_${component}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${FFTW_INCLUDE_DIR})
    if(component MATCHES "_threads$")
      string(REPLACE _threads "" serial ${component})
      find_package(Threads REQUIRED)
      target_link_libraries(FFTW::${component} INTERFACE FFTW::${serial} Threads::Threads)
    endif()
  endif()
endforeach()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(FFTW REQUIRED_VARS FFTW_INCLUDE_DIR HANDLE_COMPONENTS)
