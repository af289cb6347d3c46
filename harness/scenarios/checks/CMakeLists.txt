find_package(fmt REQUIRED)
twinrun_library(checks PUBLIC twinrun_runner twinrun_reports PRIVATE twinrun_search fmt::fmt-header-only)
twinrun_tests(checks twinrun_checks twinrun_generate)
