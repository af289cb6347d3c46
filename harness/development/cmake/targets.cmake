# How twinrun's own targets are declared. A library sees the headers of what it links and no others, which is how the
# build enforces the dependency table in docs/architecture.md.

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Each target is one translation unit. That compiles several times sooner, and lets the hot paths inline across files.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(NOT EMSCRIPTEN)
  add_compile_options(-fno-semantic-interposition)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ 12 raises the first two inside std::string and std::optional (GCC bugs 105329 and 80635), and the third for
  # every file of a unity build.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-subobject-linkage)
else()
  # clang 19 raises it inside libstdc++ 12's stable algorithms.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(TWINRUN_WERROR)
  add_compile_options(-Werror)
endif()
if(TWINRUN_SANITIZE)
  # The vptr check opens a pipe, and so raises a false alarm in a program that has run out of descriptors.
  add_compile_options(-fsanitize=${TWINRUN_SANITIZE} -fno-sanitize=vptr -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TWINRUN_SANITIZE})
endif()

if(TWINRUN_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
endif()

# twinrun_library(NAME [PUBLIC libraries...] [PRIVATE libraries...])
# Makes the static library twinrun_NAME from this folder's src/ and include/.
function(twinrun_library name)
  cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(twinrun_${name} STATIC ${sources})
  target_compile_features(twinrun_${name} PUBLIC cxx_std_23)
  target_include_directories(twinrun_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(twinrun_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# twinrun_tests(NAME libraries... [FOLDER folder])
# Makes the GoogleTest program NAME_tests from the *.cpp in tests/, or in that folder, and one CTest test that runs it.
function(twinrun_tests name)
  if(NOT TWINRUN_TESTS)
    return()
  endif()
  cmake_parse_arguments(ARG "" "FOLDER" "" ${ARGN})
  if(NOT ARG_FOLDER)
    set(ARG_FOLDER tests)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_FOLDER}/*.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE ${ARG_UNPARSED_ARGUMENTS} GTest::gmock_main)
  target_compile_definitions(${name}_tests PRIVATE TWINRUN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Test code is large and runs briefly, so optimising it costs more time than it saves.
  target_compile_options(${name}_tests PRIVATE -O0)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()
