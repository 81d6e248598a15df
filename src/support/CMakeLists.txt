target_sources(tilefft PRIVATE
  thread_pool.cpp
  os/caches.cpp
  os/cgroup.cpp
  os/fork.cpp
  os/host_memory.cpp
  os/per_thread.cpp
  os/processors.cpp
  os/shared_library.cpp
)
