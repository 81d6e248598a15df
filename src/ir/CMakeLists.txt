target_sources(tilefft PRIVATE
  builder.cpp
  index.cpp
  printer.cpp
)
