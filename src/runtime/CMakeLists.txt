target_sources(tilefft PRIVATE
  runtime.cpp
  cpu/host.cpp
  cuda/cuda.cpp
  opencl/opencl.cpp
)
