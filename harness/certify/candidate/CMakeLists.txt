# What twinrun_add_runtime links with a runtime, to make the program that `twinrun certify` talks to.
twinrun_library(candidate PUBLIC twinrun::twinrun PRIVATE twinrun_runner twinrun_reports)
add_library(twinrun::candidate ALIAS twinrun_candidate)
set_target_properties(twinrun_candidate PROPERTIES EXPORT_NAME candidate)
target_compile_definitions(twinrun_candidate PRIVATE TWINRUN_RELEASE="${PROJECT_VERSION}")
target_compile_options(twinrun_candidate PRIVATE -O0) # The contracts run briefly, and would compile for long.
twinrun_tests(candidate twinrun_candidate)
