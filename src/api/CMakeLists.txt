target_sources(tilefft PRIVATE
  buffer.cpp
  cache.cpp
  convolution.cpp
  descriptor.cpp
  device.cpp
  element.cpp
  fft.cpp
  info.cpp
  plan.cpp
  plan_cache.cpp
  queue.cpp
  task.cpp
  tuning.cpp
  tuning_file.cpp
)
