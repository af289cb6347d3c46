# twinrun_add_tests(NAME [SCENARIOS paths...] [PROGRAMS targets...] [GATE_OPTIONS words...] [PROGRAM_ARGUMENTS words...])
#
# Adds to CTest:
#   NAME.scenarios  gates the scenarios and replays in these files and folders. Folders are searched when the test runs,
#                   so a new file needs no new build. The reports go to twinrun-out/NAME in the current build folder.
#   NAME.TARGET     runs that program on both runtimes, and compares what it prints.
function(twinrun_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SCENARIOS;PROGRAMS;GATE_OPTIONS;PROGRAM_ARGUMENTS")
  if(ARG_UNPARSED_ARGUMENTS OR NOT (ARG_SCENARIOS OR ARG_PROGRAMS))
    message(FATAL_ERROR "twinrun_add_tests(${name}) takes SCENARIOS, PROGRAMS or both after its name")
  endif()
  if(NOT TARGET twinrun::cli)
    message(FATAL_ERROR "twinrun_add_tests needs the twinrun command: build twinrun with TWINRUN_TOOLS=ON")
  endif()

  if(ARG_SCENARIOS)
    set(paths "")
    foreach(path IN LISTS ARG_SCENARIOS)
      cmake_path(ABSOLUTE_PATH path NORMALIZE)
      list(APPEND paths "${path}")
    endforeach()
    add_test(NAME "${name}.scenarios"
             COMMAND twinrun::cli gate ${paths} --out "${CMAKE_CURRENT_BINARY_DIR}/twinrun-out/${name}" ${ARG_GATE_OPTIONS})
    set_tests_properties("${name}.scenarios" PROPERTIES LABELS twinrun)
  endif()
  foreach(program IN LISTS ARG_PROGRAMS)
    add_test(NAME "${name}.${program}" COMMAND twinrun::cli compare -- "$<TARGET_FILE:${program}>" ${ARG_PROGRAM_ARGUMENTS})
    set_tests_properties("${name}.${program}" PROPERTIES LABELS twinrun)
  endforeach()
endfunction()
