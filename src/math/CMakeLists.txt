target_sources(tilefft PRIVATE
  factor.cpp
  prime_tables.cpp
  roots.cpp
  split_roots.cpp
)
