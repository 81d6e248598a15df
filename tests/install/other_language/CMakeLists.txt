# A user's project in one LANGUAGE that is not C++. Its programs are SOURCE, linked with TARGET.
cmake_minimum_required(VERSION 3.25)
project(other_language LANGUAGES ${LANGUAGE})

find_package(tilefft 0.1 REQUIRED PATHS ${FROM} NO_DEFAULT_PATH)

# Two, since they must not both write Fortran's module file.
foreach(program first second)
  add_executable(${program} ${SOURCE})
  target_link_libraries(${program} PRIVATE ${TARGET})
endforeach()
