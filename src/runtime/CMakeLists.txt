target_sources(tilefft PRIVATE
  runtime.cpp
  cpu/host.cpp
)
