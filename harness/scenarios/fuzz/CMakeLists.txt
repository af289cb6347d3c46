# This stands apart from the application layer because it brings RapidCheck, which only executables may link.
find_package(fmt REQUIRED)
twinrun_library(fuzz PUBLIC twinrun_application PRIVATE twinrun_generate fmt::fmt-header-only)
