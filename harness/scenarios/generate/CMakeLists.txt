# Debian's RapidCheck is not position-independent, so only executables may link this library.
find_package(rapidcheck REQUIRED)
find_package(fmt REQUIRED)
twinrun_library(generate PUBLIC twinrun_oracle rapidcheck PRIVATE fmt::fmt-header-only)
twinrun_tests(generate twinrun_generate)
