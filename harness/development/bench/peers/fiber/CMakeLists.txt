cmake_minimum_required(VERSION 3.25)
project(bench_fiber LANGUAGES CXX)

find_package(Boost 1.81 REQUIRED COMPONENTS context fiber)
find_package(Threads REQUIRED)
add_executable(bench_fiber main.cpp)
target_compile_features(bench_fiber PRIVATE cxx_std_20)
target_link_libraries(bench_fiber PRIVATE Boost::fiber Boost::context Threads::Threads)
file(WRITE ${PROJECT_BINARY_DIR}/version.txt ${Boost_VERSION})
