find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_executable(twinrun_cli ${sources})
add_executable(twinrun::cli ALIAS twinrun_cli)
set_target_properties(twinrun_cli PROPERTIES OUTPUT_NAME twinrun EXPORT_NAME cli)
target_link_libraries(twinrun_cli PRIVATE twinrun_certify twinrun_fuzz twinrun_gate twinrun_lint CLI11::CLI11 fmt::fmt-header-only)
add_dependencies(twinrun_cli corpus_programs)
# Inside another project, twinrun_instrument has it built if there is a use for it.
if(TARGET twinrun_plain AND PROJECT_IS_TOP_LEVEL)
  add_dependencies(twinrun_cli twinrun_plain)
endif()
# CLI11 runs once, and takes three times as long to compile when optimised.
set_source_files_properties(src/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
install(TARGETS twinrun_cli EXPORT twinrun_tools DESTINATION bin)

if(TWINRUN_TESTS)
  find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
  foreach(suite IN ITEMS commands docs gate installed legs limits output page programs)
    add_test(NAME cli_${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/tests)
    set_tests_properties(cli_${suite} PROPERTIES TIMEOUT 900
                         ENVIRONMENT "TWINRUN=$<TARGET_FILE:twinrun_cli>;TEST_PROGRAMS=${PROJECT_BINARY_DIR}/tests")
  endforeach()
  # A sanitizer cannot start under a cap on address space, and adds nothing to a browser.
  set_tests_properties(cli_limits cli_page PROPERTIES LABELS slow-tools)
endif()
