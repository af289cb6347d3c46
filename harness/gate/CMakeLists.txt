find_package(fmt REQUIRED)
twinrun_library(gate PUBLIC twinrun_application PRIVATE fmt::fmt-header-only)
twinrun_tests(gate twinrun_gate)
