add_subdirectory(trace)
twinrun_library(shared PUBLIC twinrun_trace Boost::headers Threads::Threads)
# Without it, a large frame can jump over a stack's guard.
target_compile_options(twinrun_shared PUBLIC -fstack-clash-protection)
