target_sources(tilefft PRIVATE
  kernel_store.cpp
  submission.cpp
)
