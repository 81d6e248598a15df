target_sources(tilefft PRIVATE
  interpreted_kernel.cpp
  kernel_store.cpp
  reclaim.cpp
  submission.cpp
  tiered_kernel.cpp
)
