find_package(Threads REQUIRED)

add_library(tilefft)
add_library(tilefft::tilefft ALIAS tilefft)
target_compile_features(tilefft PUBLIC cxx_std_20)
target_include_directories(tilefft
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tilefft PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(tilefft PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
if(BUILD_SHARED_LIBS)
  # The functions, const methods, type information and virtual tables of namespace tilefft.
  tilefft_export_only(tilefft _ZN7tilefft* _ZNK7tilefft* _ZT?N7tilefft*)
endif()

# For the front ends that write a user's files. The library itself does not use it.
add_library(tilefft_output_file STATIC EXCLUDE_FROM_ALL support/os/output_file.cpp)
target_compile_features(tilefft_output_file PUBLIC cxx_std_20)
target_include_directories(tilefft_output_file PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(tilefft_output_file PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden)

foreach(folder support math ir plan runtime launch gpu cpu primitives user_kernel api)
  add_subdirectory(${folder})
endforeach()

include(${PROJECT_SOURCE_DIR}/cmake/build_identity.cmake)
tilefft_add_build_identity(tilefft)
