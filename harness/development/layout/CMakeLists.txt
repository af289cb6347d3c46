find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME layout COMMAND Python3::Interpreter -B -m unittest test_layout WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/tests)

# With a runtime's include path, the seam can be included and what lies behind it cannot.
function(test_runtime_include name header expected)
  add_test(NAME seam.${name}
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++23 "-I$<JOIN:$<TARGET_PROPERTY:twinrun_p2,INCLUDE_DIRECTORIES>,;-I>" -MM
                   -xc++ /dev/null -include twinrun/${header} COMMAND_EXPAND_LISTS)
  set_tests_properties(seam.${name} PROPERTIES PASS_REGULAR_EXPRESSION ${expected})
endfunction()

test_runtime_include(backend backend.hpp "seam/twinrun/backend/schedulable.hpp")
test_runtime_include(core core/run.hpp "No such file|not found")
test_runtime_include(api channel.hpp "No such file|not found")
