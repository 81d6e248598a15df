# tilefft_add_fortran_module(SOURCE)
#
# Defines tilefft::fortran, in a project that has enabled Fortran. A compiled module serves only the
# compiler that made it, so the user's build compiles the source.
function(tilefft_add_fortran_module source)
  if(NOT CMAKE_Fortran_COMPILER_LOADED OR TARGET tilefft_fortran)
    return()
  endif()
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/tilefft_fortran)
  add_library(tilefft_fortran STATIC EXCLUDE_FROM_ALL ${source})
  add_library(tilefft::fortran ALIAS tilefft_fortran)
  set_target_properties(tilefft_fortran PROPERTIES
    Fortran_MODULE_DIRECTORY ${modules}
    POSITION_INDEPENDENT_CODE ON)
  target_include_directories(tilefft_fortran INTERFACE ${modules})
  target_link_libraries(tilefft_fortran PUBLIC tilefft::c)
endfunction()
