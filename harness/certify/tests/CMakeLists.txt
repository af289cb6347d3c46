twinrun_add_runtime(faulty SOURCES faulty.cpp)
target_link_libraries(faulty PRIVATE twinrun_fibers)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
set(variables TWINRUN=$<TARGET_FILE:twinrun_cli> PYTHONPATH=${PROJECT_SOURCE_DIR}/harness/tools/cli/tests
              FAULTY=$<TARGET_FILE:faulty.runtime> BUILD=${PROJECT_BINARY_DIR} CXX=${CMAKE_CXX_COMPILER})
foreach(suite IN ITEMS faults manual)
  add_test(NAME certify_${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(certify_${suite} PROPERTIES TIMEOUT 900 ENVIRONMENT "${variables}")
endforeach()
