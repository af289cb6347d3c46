find_package(fmt REQUIRED)

twinrun_library(gate PUBLIC twinrun_checks twinrun_explore twinrun_oracle twinrun_reports twinrun_workers PRIVATE fmt::fmt)
target_compile_definitions(twinrun_gate PRIVATE TWINRUN_RELEASE="${PROJECT_VERSION}")
twinrun_tests(gate twinrun_gate)
