if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(remarks -fopt-info-vec-optimized)
else()
  set(remarks -Rpass=vectorize)
endif()

function(expect_vectorised name call)
  add_test(NAME vectorised.${name}
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++23 -O2 ${remarks} -I${PROJECT_SOURCE_DIR}/shared/include "-DCALL=${call}"
                   -c ${CMAKE_CURRENT_SOURCE_DIR}/loop.cpp -o ${name}.o)
  set_tests_properties(vectorised.${name} PROPERTIES LABELS slow-tools
                                                     PASS_REGULAR_EXPRESSION "loops.hpp:[^\n]*vectorized (loop|using)")
endfunction()

expect_vectorised(map "map(reals, std::negate())")
expect_vectorised(reduce_reals "reduce(reals, 0.0)")
expect_vectorised(reduce_integers "reduce(integers, 0)")
expect_vectorised(fold "fold(integers, 0, std::bit_xor(), std::bit_xor())")
