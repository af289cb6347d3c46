# A project that instruments libraries of each kind, in C and in C++. Its settings are those that would undo that.
cmake_minimum_required(VERSION 3.25)
project(instrumented LANGUAGES C CXX)
set(CMAKE_BUILD_TYPE RelWithDebInfo)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
add_compile_options(-Wall -Werror)

find_package(twinrun REQUIRED)

add_library(counter ${KIND} counter.c)
twinrun_instrument(counter)

# It is instrumented because it links the library.
add_executable(count count.cpp)
target_link_libraries(count counter)
