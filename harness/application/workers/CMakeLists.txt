find_package(fmt REQUIRED)

twinrun_library(workers PRIVATE twinrun_shared fmt::fmt-header-only)
# ThreadSanitizer keeps a thread of its own, and looks after it across a fork.
string(COMPARE EQUAL "${TWINRUN_SANITIZE}" thread has_tool_thread)
target_compile_definitions(twinrun_workers PRIVATE TWINRUN_TOOL_THREADS=${has_tool_thread})
twinrun_tests(workers twinrun_workers)
