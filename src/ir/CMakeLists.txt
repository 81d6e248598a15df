target_sources(tilefft PRIVATE
  arithmetic.cpp
  assembler.cpp
  builder.cpp
  bytecode.cpp
  contraction.cpp
  index.cpp
  interpreter.cpp
  liveness.cpp
  memory.cpp
  printer.cpp
)

# At -O3, GCC 12 gives a false -Wrestrict warning for "text" + std::string.
set_source_files_properties(interpreter.cpp printer.cpp
  TARGET_DIRECTORY tilefft PROPERTIES COMPILE_OPTIONS -O1)
