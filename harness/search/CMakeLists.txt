add_subdirectory(strategies)
twinrun_library(search PUBLIC twinrun_strategies)
twinrun_tests(search twinrun_search)
