cmake_minimum_required(VERSION 3.25)
project(twinrun VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Blocking-style C++ on threads or coroutines, and its tester")

option(TWINRUN_TOOLS "Build the twinrun command, with the oracle and the reports" ${PROJECT_IS_TOP_LEVEL})
option(TWINRUN_TESTS "Build twinrun's own tests" OFF)
option(TWINRUN_WERROR "Treat warnings in twinrun's own sources as errors" OFF)
set(TWINRUN_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(harness/cmake/targets.cmake)

find_package(Boost 1.81 REQUIRED COMPONENTS context)
find_package(Threads REQUIRED)

add_subdirectory(shared)
add_subdirectory(p1_blocking)
add_subdirectory(p2_coroutine)
add_subdirectory(reports)
if(TWINRUN_TOOLS)
  add_subdirectory(oracle)
endif()
add_subdirectory(harness)
if(TWINRUN_TOOLS)
  add_subdirectory(corpus)
endif()
