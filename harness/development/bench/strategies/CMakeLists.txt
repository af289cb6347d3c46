find_package(fmt REQUIRED)
add_executable(bench_strategies EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(bench_strategies PRIVATE twinrun_explore fmt::fmt-header-only)
