# twinrun_add_libbacktrace(TARGET)
# libbacktrace reads debug information. Debian's and Ubuntu's GCC ship it as a library, and any GCC from 14 on has a copy
# inside libstdc++exp. Its objects go into the static library TARGET, so that a user has nothing more to link.
function(twinrun_add_libbacktrace target)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  find_library(TWINRUN_LIBBACKTRACE NAMES libbacktrace.a libstdc++exp.a libstdc++_libbacktrace.a
               HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} NO_DEFAULT_PATH DOC "An archive that holds libbacktrace")
  if(NOT TWINRUN_LIBBACKTRACE)
    message(WARNING "libbacktrace was not found, so twinrun will show call stacks without files and lines. "
                    "TWINRUN_LIBBACKTRACE can name a libbacktrace.a.")
    return()
  endif()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/libbacktrace)
  file(MAKE_DIRECTORY ${folder})
  # With `o` the objects keep their dates, and so configuring again links nothing again.
  execute_process(COMMAND ${CMAKE_AR} xo ${TWINRUN_LIBBACKTRACE} WORKING_DIRECTORY ${folder} COMMAND_ERROR_IS_FATAL ANY)
  if(TWINRUN_LIBBACKTRACE MATCHES "libstdc[^/]*$")
    file(GLOB objects ${folder}/*std_stacktrace-*.o)
    set(prefix __glibcxx_backtrace_)
  else()
    file(GLOB objects ${folder}/*.o)
    set(prefix backtrace_)
  endif()
  add_library(twinrun_libbacktrace OBJECT IMPORTED GLOBAL)
  set_target_properties(twinrun_libbacktrace PROPERTIES IMPORTED_OBJECTS "${objects}")
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:twinrun_libbacktrace>)
  target_compile_definitions(${target} PRIVATE TWINRUN_LIBBACKTRACE="${prefix}")
endfunction()
