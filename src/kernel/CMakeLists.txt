target_sources(tilefft PRIVATE
  launch.cpp
  survey.cpp
  writer.cpp
)
