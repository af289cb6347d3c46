# twinrun on Boost.Fiber. With an installed twinrun, this folder also builds as a project of its own.
if(NOT TARGET twinrun::twinrun)
  cmake_minimum_required(VERSION 3.25)
  project(twinrun_on_boost_fiber CXX)
  find_package(twinrun REQUIRED)
endif()

find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS fiber)
add_library(twinrun_fibers STATIC fiber_backend.cpp fiber_pool.cpp)
target_include_directories(twinrun_fibers PUBLIC .)
target_link_libraries(twinrun_fibers PUBLIC twinrun::twinrun Boost::fiber)

twinrun_add_runtime(fiber SOURCES runtime.cpp)
target_link_libraries(fiber PRIVATE twinrun_fibers)
