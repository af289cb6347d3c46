find_package(fmt REQUIRED)
twinrun_library(oracle PUBLIC twinrun_trace PRIVATE fmt::fmt)
