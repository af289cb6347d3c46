# twinrun_add_runtime(NAME SOURCES files...)
#
# Makes the library NAME from sources that implement <twinrun/backend.hpp>. One of them has a TWINRUN_DEFINE_RUNTIME. A
# program that links NAME can select the runtime by that name. Also makes NAME.runtime in the current build folder,
# which is the program for `twinrun certify`.
function(twinrun_add_runtime name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES")
  if(ARG_UNPARSED_ARGUMENTS OR NOT ARG_SOURCES)
    message(FATAL_ERROR "twinrun_add_runtime(${name}) takes SOURCES after its name")
  endif()
  if(NOT name MATCHES "^[A-Za-z][A-Za-z0-9_-]*$" OR name MATCHES "^p[12]$")
    message(FATAL_ERROR "A runtime's name is a letter and then letters, digits, - or _, and is not p1 or p2: ${name}")
  endif()
  string(MAKE_C_IDENTIFIER "twinrun_define_runtime_of_${name}" symbol)

  add_library(${name} STATIC ${ARG_SOURCES})
  target_compile_definitions(${name} PRIVATE TWINRUN_RUNTIME_NAME="${name}" TWINRUN_RUNTIME_SYMBOL=${symbol})
  # Not target_link_libraries, so that the caller may use either of its signatures.
  set_property(TARGET ${name} APPEND PROPERTY LINK_LIBRARIES twinrun::twinrun)
  set_property(TARGET ${name} APPEND PROPERTY INTERFACE_LINK_LIBRARIES twinrun::twinrun)
  # No program calls the runtime by a symbol, so the linker has to be told to take it.
  if(EMSCRIPTEN)
    target_link_options(${name} INTERFACE LINKER:--export=${symbol})
  else()
    target_link_options(${name} INTERFACE LINKER:--require-defined=${symbol})
  endif()

  if(NOT TARGET twinrun::candidate)
    message(STATUS "twinrun was built without TWINRUN_TOOLS, so there is no ${name}.runtime to certify")
    return()
  endif()
  file(CONFIGURE OUTPUT ${name}.runtime.cpp CONTENT
       "namespace twinrun::candidate {\nvoid serve(const char*);\n}\nint main() { twinrun::candidate::serve(\"${name}\"); }\n")
  add_executable(${name}.runtime ${CMAKE_CURRENT_BINARY_DIR}/${name}.runtime.cpp)
  target_link_libraries(${name}.runtime PRIVATE ${name} twinrun::candidate)
  set_target_properties(${name}.runtime PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
