# tilefft_add_build_identity(TARGET)
#
# Adds the definition of tilefft::build_identity() to the target. It is a file of its own, which the
# build writes by running this one as a script, so an edit recompiles just that one more line.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(tilefft_add_build_identity target)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS
      ${PROJECT_SOURCE_DIR}/src/*.[ch]pp
      ${PROJECT_SOURCE_DIR}/src/*.inc
      ${PROJECT_SOURCE_DIR}/src/*CMakeLists.txt
      ${PROJECT_SOURCE_DIR}/include/*.hpp)
    string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
    string(SHA256 toolchain "${CMAKE_SYSTEM_PROCESSOR} ${CMAKE_CXX_COMPILER_ID} \
      ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}")
    set(stem ${CMAKE_CURRENT_BINARY_DIR}/build_identity)
    file(CONFIGURE OUTPUT ${stem}.sources CONTENT "@sources@" @ONLY)
    add_custom_command(OUTPUT ${stem}.cpp
      COMMAND ${CMAKE_COMMAND} -DSOURCE_LIST=${stem}.sources -DTOOLCHAIN=${toolchain}
        -DOUTPUT=${stem}.cpp -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${sources} ${stem}.sources ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      VERBATIM)
    # In a target of its own, or the command would wait for all that the library depends on.
    add_library(${target}_identity OBJECT ${stem}.cpp)
    target_compile_features(${target}_identity PRIVATE cxx_std_20)
    target_include_directories(${target}_identity PRIVATE ${PROJECT_SOURCE_DIR}/src)
    set_target_properties(${target}_identity PROPERTIES
      POSITION_INDEPENDENT_CODE ON
      CXX_VISIBILITY_PRESET hidden)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_identity>)
  endfunction()
  return()
endif()

file(READ ${SOURCE_LIST} sources)
set(digests ${TOOLCHAIN})
foreach(source IN LISTS sources)
  file(SHA256 ${source} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 identity ${digests})
file(WRITE ${OUTPUT} "#include \"support/build_identity.hpp\"

std::string_view tilefft::build_identity() { return \"${identity}\"; }
")
