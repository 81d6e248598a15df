set(sources
  axis_choices.cpp
  butterflies.cpp
  butterfly_stage.cpp
  callback_trace.cpp
  commit.cpp
  copy_stage.cpp
  cost.cpp
  cut_choices.cpp
  exchange.cpp
  executable.cpp
  explain.cpp
  kernel_scope.cpp
  kernel_writer.cpp
  launch_choices.cpp
  local_layout.cpp
  recipe.cpp
  schedule.cpp
  search.cpp
  side_access.cpp
  tables.cpp
  tile.cpp
  tile_choices.cpp
  tile_context.cpp
  tile_work.cpp
  timing.cpp
  tuner.cpp
)

target_sources(tilefft PRIVATE ${sources})

# This code runs once for a plan, so more optimisation would cost build time and gain nothing. The
# butterflies only record IR here, and need not be unrolled. Only the search for a layout is hot.
set_source_files_properties(${sources} TARGET_DIRECTORY tilefft PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(local_layout.cpp TARGET_DIRECTORY tilefft PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(butterflies.cpp TARGET_DIRECTORY tilefft PROPERTIES COMPILE_OPTIONS -O0)
