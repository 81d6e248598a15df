set(sources
  checks.cpp
  group.cpp
  histogram.cpp
  item.cpp
  job.cpp
  look_back.cpp
  merge_sort.cpp
  radix_sort.cpp
  scan.cpp
  search.cpp
  shape.cpp
  transform.cpp
)
target_sources(tilefft PRIVATE ${sources})

# This code only writes kernels and launches them, so more optimisation would only slow the build.
set_source_files_properties(${sources} TARGET_DIRECTORY tilefft PROPERTIES COMPILE_OPTIONS -O1)
