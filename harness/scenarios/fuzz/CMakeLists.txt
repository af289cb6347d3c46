# This stands apart from the gate because it brings RapidCheck, which only executables may link.
find_package(fmt REQUIRED)
twinrun_library(fuzz PUBLIC twinrun_gate PRIVATE twinrun_generate fmt::fmt)
