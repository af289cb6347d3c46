add_subdirectory(trace)
twinrun_library(shared PUBLIC twinrun_trace Threads::Threads PRIVATE Boost::headers)
# Without it, a large frame can jump over a stack's guard.
target_compile_options(twinrun_shared PUBLIC -fstack-clash-protection)
if(TWINRUN_SANITIZE)
  # Whoever links a sanitized twinrun needs the sanitizer too.
  target_compile_options(twinrun_shared INTERFACE -fsanitize=${TWINRUN_SANITIZE})
  target_link_options(twinrun_shared INTERFACE -fsanitize=${TWINRUN_SANITIZE})
endif()
