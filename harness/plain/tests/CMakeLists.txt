find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_executable(mixed_test programs/mixed_test.cpp)
target_link_libraries(mixed_test PRIVATE twinrun::testing GTest::gtest_main)
target_compile_options(mixed_test PRIVATE -O0 -g1)
set_target_properties(mixed_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
twinrun_instrument(mixed_test)

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(file IN LISTS suites)
  string(REGEX REPLACE "^test_(.*)\\.py$" "\\1" suite ${file})
  add_test(NAME plain_${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(plain_${suite} PROPERTIES TIMEOUT 900 ENVIRONMENT
      "TWINRUN=$<TARGET_FILE:twinrun_cli>;TWINRUN_CXX=${CMAKE_CXX_COMPILER};PYTHONPATH=${PROJECT_SOURCE_DIR}/harness/tools/cli/tests")
endforeach()
set_property(TEST plain_mixed APPEND PROPERTY ENVIRONMENT TEST_PROGRAMS=${PROJECT_BINARY_DIR}/tests)

add_subdirectory(litmus)
set_property(TEST plain_litmus APPEND PROPERTY ENVIRONMENT TEST_PROGRAMS=${PROJECT_BINARY_DIR}/tests
             ORACLE_LIBRARY=$<TARGET_FILE:twinrun_oracle>)
