# A user's project, as written against twinrun 0.1.0.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)
enable_testing()

find_package(twinrun 0.1.0 REQUIRED)
find_package(GTest REQUIRED)

add_executable(program program.cpp)
target_link_libraries(program PRIVATE twinrun::twinrun)

add_executable(hunts hunts.cpp)
target_link_libraries(hunts PRIVATE twinrun::testing GTest::gtest_main)

add_test(NAME version COMMAND twinrun::cli --version)
twinrun_add_tests(shop SCENARIOS ../scenarios/queue.twin GATE_OPTIONS --wave v1 --seeds 5
                  PROGRAMS program PROGRAM_ARGUMENTS --steady)
