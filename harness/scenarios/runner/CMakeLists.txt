find_package(fmt REQUIRED)
twinrun_library(runner PUBLIC twinrun::twinrun twinrun_oracle PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only>)
twinrun_tests(runner twinrun_runner)
