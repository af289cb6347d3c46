find_package(fmt REQUIRED)
twinrun_library(explore PUBLIC twinrun_search twinrun_oracle twinrun_storage PRIVATE twinrun_runner fmt::fmt-header-only)
twinrun_tests(explore twinrun_explore twinrun_generate)
