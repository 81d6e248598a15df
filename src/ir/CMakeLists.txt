target_sources(tilefft PRIVATE
  builder.cpp
  index.cpp
  memory.cpp
  printer.cpp
)

# At -O3, GCC 12 gives a false -Wrestrict warning for "text" + std::string.
set_source_files_properties(printer.cpp TARGET_DIRECTORY tilefft PROPERTIES COMPILE_OPTIONS -O1)
