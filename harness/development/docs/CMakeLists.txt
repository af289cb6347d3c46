# Compiles and runs the C++ programs in the README and in docs/.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT examples.cpp DEPENDS examples.py ${pages}
                   COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/examples.py examples.cpp ${pages})
add_custom_target(docs_examples DEPENDS examples.cpp)
twinrun_tests(docs twinrun::testing)
add_dependencies(docs_tests docs_examples)
target_sources(docs_tests PRIVATE examples.cpp)
target_include_directories(docs_tests PRIVATE .)
set_target_properties(docs_tests PROPERTIES UNITY_BUILD OFF)
