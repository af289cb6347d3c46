# What `./dev web` and `./dev test web` build. It takes twinrun in as a user's project would.
cmake_minimum_required(VERSION 3.25)
project(twinrun_on_the_web CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(TWINRUN_TOOLS ON)
set(TWINRUN_WERROR ON)
add_subdirectory(../../.. twinrun)

function(add_node_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE twinrun::twinrun)
  target_link_options(${name} PRIVATE -sNODERAWFS) # Real files, and standard output byte for byte.
endfunction()

if(EXISTS "${PROGRAM}")
  add_node_program(program ${PROGRAM})
endif()

add_compile_options(-Wall -Wextra -Werror)
twinrun_add_runtime(web SOURCES runtime.cpp)
add_node_program(web_tests tests/cases.cpp)
add_node_program(web_bench bench/workloads.cpp)
add_executable(smallest bench/smallest.cpp)
target_link_libraries(smallest PRIVATE twinrun::twinrun)
add_subdirectory(../example example)
