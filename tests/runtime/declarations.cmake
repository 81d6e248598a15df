# The library declares the CUDA, NVRTC and OpenCL functions and constants that it uses. Where the
# vendors' headers exist, this turns each declaration into a static_assert against them.

function(tilefft_check_declarations header space table)
  set(path ${PROJECT_SOURCE_DIR}/src/runtime/${header})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(REGEX MATCHALL "\n  [a-z0-9_]+ = [-0-9]" constants "${text}")
  string(REGEX MATCHALL "[a-z_]+{[ \n]*library,[ \n]*\"[A-Za-z0-9_]+\"" functions "${text}")
  if(NOT constants OR NOT functions)
    message(FATAL_ERROR "Found no declarations in ${path}")
  endif()
  foreach(match IN LISTS constants)
    string(REGEX MATCH "[a-z0-9_]+" ours "${match}")
    string(TOUPPER ${ours} theirs)
    string(APPEND checks "CHECK_CONSTANT(${space}::${ours}, ${theirs});\n")
  endforeach()
  foreach(match IN LISTS functions)
    string(REGEX MATCH "^([a-z_]+).*\"(.+)\"" match "${match}")
    string(APPEND checks "CHECK_FUNCTION(${space}::${table}::${CMAKE_MATCH_1}, ${CMAKE_MATCH_2});\n")
  endforeach()
  file(CONFIGURE OUTPUT ${table}.inc CONTENT "${checks}")
endfunction()

tilefft_check_declarations(cuda/driver.hpp cuda driver_api)
tilefft_check_declarations(cuda/nvrtc.hpp cuda nvrtc_api)
tilefft_check_declarations(opencl/loader.hpp opencl loader_api)

find_path(TILEFFT_CUDA_HEADERS cudaTypedefs.h
  HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES include)
find_path(TILEFFT_OPENCL_HEADERS CL/cl_ext.h)

add_library(runtime_declarations OBJECT declarations_test.cpp)
target_include_directories(runtime_declarations PRIVATE
  ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_BINARY_DIR})
target_compile_features(runtime_declarations PRIVATE cxx_std_20)
foreach(api CUDA OPENCL)
  if(TILEFFT_${api}_HEADERS)
    target_include_directories(runtime_declarations SYSTEM PRIVATE ${TILEFFT_${api}_HEADERS})
    target_compile_definitions(runtime_declarations PRIVATE HAS_${api}_HEADERS)
  else()
    message(STATUS "No ${api} headers: tilefft's declarations are not checked against them")
  endif()
endforeach()
