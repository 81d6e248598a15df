target_sources(tilefft PRIVATE
  convolution.cpp
  layout.cpp
  lower.cpp
  overlap.cpp
  pass.cpp
  rewrite.cpp
  problem.cpp
  table_limit.cpp
  trigonometric.cpp
)
