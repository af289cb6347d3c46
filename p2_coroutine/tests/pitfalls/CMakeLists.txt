# These faults hide in unoptimised code, and one shows only when the linker optimises across the library's edge. So the
# second program compiles the runtime into itself.
add_executable(pitfalls_tests errno_test.cpp shipped_faults_test.cpp)
target_link_libraries(pitfalls_tests PRIVATE twinrun::twinrun)
set(programs pitfalls)

if(NOT TWINRUN_SANITIZE)
  add_executable(pitfalls_lto_tests errno_test.cpp shipped_faults_test.cpp)
  foreach(library IN ITEMS twinrun_shared twinrun_p1 twinrun_p2 twinrun_launch)
    get_target_property(sources ${library} SOURCES)
    list(FILTER sources EXCLUDE REGEX "/(saved_stack|throw_site).cpp$") # They are never optimised at link time.
    add_library(${library}_lto OBJECT ${sources})
    target_link_libraries(${library}_lto PRIVATE twinrun::twinrun twinrun_p1 twinrun_p2)
    set_target_properties(${library}_lto PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON EXPORT_COMPILE_COMMANDS OFF)
    target_compile_options(${library}_lto PRIVATE -O2)
    target_link_libraries(pitfalls_lto_tests PRIVATE ${library}_lto)
  endforeach()
  target_link_libraries(pitfalls_lto_tests PRIVATE twinrun::twinrun)
  set_target_properties(pitfalls_lto_tests PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON EXPORT_COMPILE_COMMANDS OFF)
  list(APPEND programs pitfalls_lto)
endif()

foreach(name IN LISTS programs)
  target_link_libraries(${name}_tests PRIVATE twinrun_test_support GTest::gmock_main)
  target_compile_options(${name}_tests PRIVATE -O2)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()
