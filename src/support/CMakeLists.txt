target_sources(tilefft PRIVATE
  element.cpp
  host_loops.cpp
  memo.cpp
  thread_pool.cpp
  os/caches.cpp
  os/cgroup.cpp
  os/fork.cpp
  os/host_info.cpp
  os/host_memory.cpp
  os/locked_file.cpp
  os/per_thread.cpp
  os/private_folder.cpp
  os/processors.cpp
  os/shared_library.cpp
)
