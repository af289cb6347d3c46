find_package(fmt REQUIRED)

twinrun_library(workers PRIVATE fmt::fmt)
# ThreadSanitizer keeps a thread of its own, and looks after it across a fork.
target_compile_definitions(twinrun_workers PRIVATE TWINRUN_TOOL_THREADS=$<STREQUAL:$<LOWER_CASE:${TWINRUN_SANITIZE}>,thread>)
twinrun_tests(workers twinrun_workers)
