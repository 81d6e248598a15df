target_sources(tilefft PRIVATE
  kernel_store.cpp
  reclaim.cpp
  submission.cpp
)
