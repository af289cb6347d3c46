twinrun_library(trace)
twinrun_tests(trace twinrun_trace)
