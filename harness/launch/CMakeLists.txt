twinrun_library(launch PUBLIC twinrun_shared PRIVATE twinrun_p1 twinrun_p2)
add_library(twinrun::twinrun ALIAS twinrun_launch)
set_target_properties(twinrun_launch PROPERTIES EXPORT_NAME twinrun)
twinrun_tests(launch twinrun_test_support)
