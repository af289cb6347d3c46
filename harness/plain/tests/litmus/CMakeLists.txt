add_executable(litmus_reference reference.cpp)
target_link_libraries(litmus_reference PRIVATE twinrun_oracle Threads::Threads)
set_target_properties(litmus_reference PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# A copy of the library in which a fault can be planted. Only the files that hold the faults are compiled again.
set(faulty ../../src/order/memory_model.cpp ../../src/order/shadow.cpp)
set_source_files_properties(${faulty} TARGET_DIRECTORY twinrun_plain_engine PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(twinrun_plain_mutants SHARED planted_fault.cpp ${faulty} $<TARGET_OBJECTS:twinrun_plain>
            "$<FILTER:$<TARGET_OBJECTS:twinrun_plain_engine>,EXCLUDE,/order/(memory_model|shadow)[.]cpp>")
target_compile_definitions(twinrun_plain_mutants PRIVATE TWINRUN_MODEL_FAULTS)
function(copy_properties_of target)
  foreach(property IN LISTS ARGN)
    get_target_property(value ${target} ${property})
    set_property(TARGET twinrun_plain_mutants PROPERTY ${property} "${value}")
  endforeach()
endfunction()
copy_properties_of(twinrun_plain_engine COMPILE_OPTIONS LINK_LIBRARIES)
copy_properties_of(twinrun_plain LINK_OPTIONS LINK_LIBRARY_OVERRIDE SOVERSION)
set_target_properties(twinrun_plain_mutants PROPERTIES OUTPUT_NAME twinrun_plain
                                                       LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/model_faults)
