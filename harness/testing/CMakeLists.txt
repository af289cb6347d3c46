twinrun_library(testing PUBLIC twinrun::twinrun PRIVATE twinrun_search twinrun_failure_text)
add_library(twinrun::testing ALIAS twinrun_testing)
set_target_properties(twinrun_testing PROPERTIES EXPORT_NAME testing)

if(TWINRUN_TESTS)
  # These fail on purpose. The tests run them, and read what they print.
  add_executable(bank_test examples/bank_test.cpp)
  add_executable(failing_tests tests/programs/failing_tests.cpp)
  foreach(program bank_test failing_tests)
    target_link_libraries(${program} PRIVATE twinrun::testing GTest::gtest_main)
    target_compile_options(${program} PRIVATE -O0 -g1)
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  endforeach()

  twinrun_tests(testing twinrun::testing)
  add_dependencies(testing_tests bank_test failing_tests)
  target_compile_definitions(testing_tests PRIVATE TEST_PROGRAMS="${PROJECT_BINARY_DIR}/tests")
endif()
