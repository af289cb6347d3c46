find_package(fmt REQUIRED)

twinrun_library(lint PRIVATE twinrun_reports fmt::fmt-header-only)
file(RELATIVE_PATH installed_headers "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
target_compile_definitions(twinrun_lint PRIVATE TWINRUN_SOURCE_TREE="${PROJECT_SOURCE_DIR}"
                                                TWINRUN_INSTALLED_HEADERS="${installed_headers}")

twinrun_tests(lint twinrun_lint)
if(TWINRUN_TESTS)
  set_tests_properties(lint PROPERTIES LABELS slow-tools)

  # Each misuse must fail to compile, with its code. With none selected, the same file must compile.
  set(compile ${CMAKE_CXX_COMPILER} -std=c++23 -fsyntax-only ${CMAKE_CURRENT_SOURCE_DIR}/tests/cases/refused.cpp
              -I${PROJECT_SOURCE_DIR}/shared/include -I${PROJECT_SOURCE_DIR}/shared/trace/include)
  add_test(NAME send.accepted COMMAND ${compile})
  set_tests_properties(send.accepted PROPERTIES LABELS slow-tools)
  foreach(misuse IN ITEMS E3010_spawn E3020_channel E3031_global E3031_lazy)
    string(SUBSTRING ${misuse} 0 5 code)
    add_test(NAME send.${misuse} COMMAND ${compile} -DMISUSE=${misuse})
    set_tests_properties(send.${misuse} PROPERTIES LABELS slow-tools PASS_REGULAR_EXPRESSION "error: [^\n]*${code}: ")
  endforeach()
endif()
