target_sources(tilefft PRIVATE
  callback_reads.cpp
  callback_tape.cpp
  convolution.cpp
  in_place.cpp
  integer_range.cpp
  layout.cpp
  lower.cpp
  map.cpp
  overlap.cpp
  pass.cpp
  rewrite.cpp
  problem.cpp
  symmetry.cpp
  table_limit.cpp
  trigonometric.cpp
)
