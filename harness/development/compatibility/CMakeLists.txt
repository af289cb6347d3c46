# Holds the installed tree and the Python package to what each folder in releases/ stores. See README.md.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

function(test_compatibility suite interpreter)
  add_test(NAME compatibility.${suite} COMMAND ${interpreter} -B -m unittest test_${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  set_tests_properties(compatibility.${suite} PROPERTIES ENVIRONMENT "${ARGN}" LABELS slow-tools TIMEOUT 900)
endfunction()

test_compatibility(checksums Python3::Interpreter)
test_compatibility(command Python3::Interpreter "INSTALLED_PREFIX=${installed_prefix}")
test_compatibility(reports Python3::Interpreter "INSTALLED_PREFIX=${installed_prefix}")
test_compatibility(library Python3::Interpreter "INSTALLED_PREFIX=${installed_prefix}" "CXX=${CMAKE_CXX_COMPILER}"
                   "CMAKE_COMMAND=${CMAKE_COMMAND}" "CTEST_COMMAND=${CMAKE_CTEST_COMMAND}")
set_tests_properties(compatibility.command compatibility.reports compatibility.library
                     PROPERTIES FIXTURES_REQUIRED installed)

if(TWINRUN_PYTHON)
  # The package's folder found it too, but only for its own scope.
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
  test_compatibility(python ${Python_EXECUTABLE} "PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endif()
