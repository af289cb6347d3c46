twinrun_library(run PUBLIC twinrun_shared PRIVATE twinrun_p1 twinrun_p2)
add_library(twinrun::twinrun ALIAS twinrun_run)
set_target_properties(twinrun_run PROPERTIES EXPORT_NAME twinrun)
twinrun_tests(run twinrun::twinrun)
