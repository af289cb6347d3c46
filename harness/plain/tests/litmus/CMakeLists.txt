add_executable(litmus_reference reference.cpp)
target_link_libraries(litmus_reference PRIVATE twinrun_oracle Threads::Threads)
set_target_properties(litmus_reference PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# A copy of the library in which a fault can be planted. Only the files that hold the faults are compiled again.
set(faulty ../../src/order/memory_model.cpp ../../src/order/shadow.cpp)
set_source_files_properties(${faulty} TARGET_DIRECTORY twinrun_plain PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(twinrun_plain_mutants SHARED planted_fault.cpp ${faulty}
            "$<FILTER:$<TARGET_OBJECTS:twinrun_plain>,EXCLUDE,/order/(memory_model|shadow)[.]cpp>")
target_compile_definitions(twinrun_plain_mutants PRIVATE TWINRUN_MODEL_FAULTS)
foreach(property IN ITEMS COMPILE_OPTIONS LINK_LIBRARIES LINK_OPTIONS LINK_LIBRARY_OVERRIDE SOVERSION)
  get_target_property(value twinrun_plain ${property})
  set_property(TARGET twinrun_plain_mutants PROPERTY ${property} "${value}")
endforeach()
set_target_properties(twinrun_plain_mutants PROPERTIES OUTPUT_NAME twinrun_plain
                                                       LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/model_faults)
