find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
twinrun_library(explore PUBLIC twinrun_search twinrun_oracle twinrun_reports PRIVATE twinrun_runner fmt::fmt-header-only
                                                                                    nlohmann_json::nlohmann_json)
twinrun_tests(explore twinrun_explore twinrun_generate)
