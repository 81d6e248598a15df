set(sources
  commit.cpp
  executable.cpp
  explain.cpp
  kernel_set.cpp
  timing.cpp
  tuner.cpp
  tuning_file.cpp
  codegen/bin_item.cpp
  codegen/butterflies.cpp
  codegen/butterfly_item.cpp
  codegen/butterfly_stage.cpp
  codegen/cache_hints.cpp
  codegen/callback_trace.cpp
  codegen/copy_stage.cpp
  codegen/exchange.cpp
  codegen/half_spectrum_stage.cpp
  codegen/kernel_scope.cpp
  codegen/kernel_writer.cpp
  codegen/side_access.cpp
  codegen/spread_digit.cpp
  codegen/sweep.cpp
  codegen/tables.cpp
  codegen/tile_context.cpp
  schedule/loaded_runs.cpp
  schedule/occupancy.cpp
  schedule/pass_sequence.cpp
  schedule/recipe.cpp
  schedule/recipe_check.cpp
  schedule/schedule.cpp
  schedule/shared_layout.cpp
  schedule/signature.cpp
  schedule/size_class.cpp
  schedule/tile.cpp
  schedule/workspace.cpp
  search/axis_choices.cpp
  search/cost.cpp
  search/cut_choices.cpp
  search/launch_choices.cpp
  search/search.cpp
  search/tile_choices.cpp
  search/tile_work.cpp
  search/traffic.cpp
)

target_sources(tilefft PRIVATE ${sources})

# A new shape waits for this code, but -O3 gains only in the search for a layout. The butterflies
# only record IR here, and need not be unrolled.
set_source_files_properties(${sources} TARGET_DIRECTORY tilefft PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(schedule/shared_layout.cpp TARGET_DIRECTORY tilefft
  PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(codegen/butterflies.cpp TARGET_DIRECTORY tilefft
  PROPERTIES COMPILE_OPTIONS -O0)
