target_sources(tilefft PRIVATE
  buffer.cpp
  convolution.cpp
  descriptor.cpp
  device.cpp
  element.cpp
  plan.cpp
  queue.cpp
  task.cpp
)
