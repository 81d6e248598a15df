target_sources(tilefft PRIVATE
  chirp_spectrum.cpp
  factor.cpp
  prime_tables.cpp
  roots.cpp
  split_roots.cpp
)
