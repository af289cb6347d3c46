# The library that `twinrun c++` and twinrun_instrument link into a program. It is shared, so that its variables lie
# apart from the program's, which are put back after each execution. It holds the whole of twinrun's library, so that a
# test that uses both std:: threads and twinrun's API has one runtime.
if(TWINRUN_SANITIZE OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
# Internals mode links these objects into a program of its own, which starts in the ordinary way.
set(only_in_library ${CMAKE_CURRENT_SOURCE_DIR}/src/start.cpp ${CMAKE_CURRENT_SOURCE_DIR}/src/calls/own_tail_calls.cpp)
list(REMOVE_ITEM sources ${only_in_library})
add_library(twinrun_plain_engine OBJECT ${sources})
target_link_libraries(twinrun_plain_engine PUBLIC twinrun::testing twinrun_search twinrun_failure_text Boost::headers ${CMAKE_DL_LIBS})
target_include_directories(twinrun_plain_engine INTERFACE src)
# It defines the C library's own functions, which the compiler must neither check nor replace.
target_compile_options(twinrun_plain_engine PUBLIC -fno-builtin -U_FORTIFY_SOURCE -mcx16 -Wno-ignored-attributes)

add_library(twinrun_plain SHARED ${only_in_library})
set(whole twinrun_testing,twinrun_launch,twinrun_shared,twinrun_trace)
target_link_libraries(twinrun_plain PRIVATE $<BUILD_INTERFACE:twinrun_plain_engine>)
target_link_options(twinrun_plain PRIVATE LINKER:-Bsymbolic-functions,-z,now,-z,defs
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# That file says why these are wrapped.
set_source_files_properties(src/calls/own_tail_calls.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_options(twinrun_plain PRIVATE LINKER:--wrap=pthread_mutex_unlock,--wrap=_ZdlPv,--wrap=_ZdlPvm)
set_property(TARGET twinrun_plain PROPERTY LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,${whole}")
set_target_properties(twinrun_plain PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/twinrun
                                               SOVERSION ${PROJECT_VERSION} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(NOT TWINRUN_INSTALL)
  set_target_properties(twinrun_plain twinrun_plain_engine PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# What twinrun_instrument gives to a target.
include(instrumentation.cmake)
add_library(twinrun::plain ALIAS twinrun_plain)
string(REPLACE , ";" parts ${whole},twinrun_plain)
set_target_properties(twinrun_plain PROPERTIES EXPORT_NAME plain TWINRUN_PARTS "${parts}")
# It is named before all else, or the linker would take a second runtime from the static libraries.
set(built $<BUILD_INTERFACE:$<TARGET_FILE:twinrun_plain>>)
set(installed $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/libexec/twinrun/libtwinrun_plain.so.${PROJECT_VERSION}>)
target_link_options(twinrun_plain INTERFACE LINKER:--push-state,--no-as-needed ${built}${installed} LINKER:--pop-state
                    ${twinrun_instrument_link})
foreach(compiler IN ITEMS GNU Clang)
  set(applies $<OR:$<COMPILE_LANG_AND_ID:C,${compiler}>,$<COMPILE_LANG_AND_ID:CXX,${compiler}>>)
  foreach(flag IN LISTS twinrun_instrument_${compiler} twinrun_instrument_any)
    target_compile_options(twinrun_plain INTERFACE $<${applies}:${flag}>)
  endforeach()
endforeach()

if(TWINRUN_TESTS AND TWINRUN_TOOLS)
  add_subdirectory(tests)
endif()
