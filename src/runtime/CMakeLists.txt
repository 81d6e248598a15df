target_sources(tilefft PRIVATE
  runtime.cpp
  shared_library.cpp
  cpu/host.cpp
  cuda/context.cpp
  cuda/cuda.cpp
  cuda/device.cpp
  cuda/driver.cpp
  cuda/nvrtc.cpp
  cuda/queue.cpp
  opencl/context.cpp
  opencl/device.cpp
  opencl/loader.cpp
  opencl/opencl.cpp
  opencl/queue.cpp
)
