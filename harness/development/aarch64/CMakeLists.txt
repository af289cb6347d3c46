# The library, and those of its tests that depend on the processor. test.sh builds this.
cmake_minimum_required(VERSION 3.25)
project(aarch64 LANGUAGES CXX)

set(root ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
add_subdirectory(${root} twinrun EXCLUDE_FROM_ALL)
find_package(GTest REQUIRED)

add_executable(aarch64_tests ${root}/p2_coroutine/tests/pitfalls/shipped_faults_test.cpp ${root}/shared/tests/stack_test.cpp)
set_target_properties(aarch64_tests PROPERTIES UNITY_BUILD ON)
target_include_directories(aarch64_tests PRIVATE ${root}/shared/tests)
target_link_libraries(aarch64_tests PRIVATE twinrun::twinrun GTest::gmock_main)
# So that the emulator needs no libraries of the other architecture.
target_link_options(aarch64_tests PRIVATE -static)
