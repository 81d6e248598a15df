target_sources(tilefft PRIVATE executable.cpp)
