find_package(fmt REQUIRED)
find_package(Boost CONFIG REQUIRED)
twinrun_library(oracle PUBLIC twinrun_trace PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only> Boost::headers)
twinrun_tests(oracle twinrun_oracle)
