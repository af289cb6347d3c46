# run.py builds these when it needs them.
add_executable(bench_runtime EXCLUDE_FROM_ALL src/runtime_main.cpp src/runtime_workloads.cpp src/growth_workloads.cpp)
target_link_libraries(bench_runtime PRIVATE twinrun::twinrun)

add_executable(bench_search EXCLUDE_FROM_ALL src/search_main.cpp)
target_link_libraries(bench_search PRIVATE twinrun::testing)

add_executable(bench_connections EXCLUDE_FROM_ALL src/connections_main.cpp)
target_link_libraries(bench_connections PRIVATE twinrun::twinrun)
