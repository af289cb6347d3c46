# Builds and tests a user's project, against an installed twinrun and against its sources.
set(installed_prefix "${CMAKE_CURRENT_BINARY_DIR}/installed here")
add_test(NAME package.install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${installed_prefix})
set_tests_properties(package.install PROPERTIES FIXTURES_SETUP installed LABELS slow-tools)

function(test_user_project name option)
  add_test(NAME package.${name}
           COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/user ${name} --build-generator Ninja
                   --build-options ${option} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                   --test-command ${CMAKE_CTEST_COMMAND} --output-on-failure --no-tests=error)
  set_tests_properties(package.${name} PROPERTIES LABELS slow-tools TIMEOUT 900)
endfunction()

test_user_project(find_package -DCMAKE_PREFIX_PATH=${installed_prefix})
set_tests_properties(package.find_package PROPERTIES FIXTURES_REQUIRED installed)
test_user_project(add_subdirectory -DTWINRUN_SOURCES=${PROJECT_SOURCE_DIR})

# What is shipped must run where the builder's libraries are not installed.
set(builders_libraries "libfmt|libboost")
if(twinrun_needs_shared_boost)
  set(builders_libraries libfmt)
endif()
foreach(shipped IN ITEMS cli internals_helper python)
  if(TARGET twinrun_${shipped})
    add_test(NAME package.needs.${shipped} COMMAND ${CMAKE_READELF} --dynamic $<TARGET_FILE:twinrun_${shipped}>)
    set_tests_properties(package.needs.${shipped} PROPERTIES PASS_REGULAR_EXPRESSION "NEEDED[^\n]*libc\\.so"
                                                             FAIL_REGULAR_EXPRESSION "NEEDED[^\n]*(${builders_libraries})")
  endif()
endforeach()

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME package.walk COMMAND Python3::Interpreter -B -m unittest test_walk WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(package.walk PROPERTIES ENVIRONMENT "PREFIX=${installed_prefix};CXX=${CMAKE_CXX_COMPILER}"
                                             FIXTURES_REQUIRED installed LABELS slow-tools TIMEOUT 900)

if(TARGET twinrun_plain)
  add_test(NAME package.instrument COMMAND Python3::Interpreter -B -m unittest test_instrument
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(package.instrument PROPERTIES ENVIRONMENT "PREFIX=${installed_prefix}"
                                                     FIXTURES_REQUIRED installed LABELS slow-tools TIMEOUT 900)
endif()

add_subdirectory(../../compatibility compatibility)
