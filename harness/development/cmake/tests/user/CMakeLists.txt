# A project that uses twinrun: from its sources if TWINRUN_SOURCES is given, and otherwise as installed.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)
enable_testing()

if(TWINRUN_SOURCES)
  add_subdirectory(${TWINRUN_SOURCES} twinrun EXCLUDE_FROM_ALL)
else()
  find_package(twinrun 0.1 REQUIRED)
endif()

add_executable(program program.cpp)
target_link_libraries(program PRIVATE twinrun::twinrun)
add_test(NAME program COMMAND program)
set_tests_properties(program PROPERTIES PASS_REGULAR_EXPRESSION "^answer 42\n$")

if(TARGET twinrun::plain)
  add_executable(race race.cpp)
  target_link_libraries(race PRIVATE twinrun::testing)
  twinrun_instrument(race)
  add_test(NAME race COMMAND race)
endif()

if(NOT TWINRUN_SOURCES)
  add_executable(hunt hunt.cpp)
  target_link_libraries(hunt PRIVATE twinrun::testing)
  add_test(NAME hunt COMMAND hunt)
  twinrun_add_tests(own SCENARIOS scenarios PROGRAMS program)
endif()
