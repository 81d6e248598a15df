target_sources(tilefft PRIVATE
  launch.cpp
  sample_item.cpp
  survey.cpp
  writer.cpp
)
