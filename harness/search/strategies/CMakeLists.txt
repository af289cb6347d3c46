twinrun_library(strategies PUBLIC twinrun::twinrun)
if(TWINRUN_TESTS AND TWINRUN_TOOLS)
  # Scenarios give the tests many programs for little compiling.
  twinrun_tests(strategies twinrun_explore twinrun_generate twinrun::testing)
  target_include_directories(strategies_tests PRIVATE ${PROJECT_SOURCE_DIR}/harness/scenarios/explore/tests)
endif()
