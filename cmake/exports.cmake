# tilefft_export_only(TARGET PATTERN...)
#
# Hides the other symbols of a shared library. Hidden visibility alone would leave the instances of
# the standard library's templates.
function(tilefft_export_only target)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${ARGN}; local: *; };\n")
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()
