# For maintainers, and not part of the default build. It uses the library's internals.
add_executable(tilefft-fit-costs EXCLUDE_FROM_ALL
  fit_costs/cases.cpp
  fit_costs/fit.cpp
  fit_costs/main.cpp
  fit_costs/measure.cpp
)
target_include_directories(tilefft-fit-costs PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tilefft-fit-costs PRIVATE tilefft)
