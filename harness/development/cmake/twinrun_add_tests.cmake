# Adds the CTest test NAME, which gates these paths and writes its reports to twinrun-out/OUT in the current build folder.
function(twinrun_detail_add_gate name out paths options)
  set(inputs "")
  foreach(path IN LISTS paths)
    if(NOT path MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH path NORMALIZE)
    endif()
    list(APPEND inputs "${path}")
  endforeach()
  add_test(NAME "${name}" COMMAND twinrun::cli gate ${inputs} --out "${CMAKE_CURRENT_BINARY_DIR}/twinrun-out/${out}" ${options})
  set_tests_properties("${name}" PROPERTIES LABELS twinrun)
endfunction()

# twinrun_add_tests(NAME [SCENARIOS paths...] [TESTS targets... [REGRESSIONS paths...]] [PROGRAMS targets...]
#                   [GATE_OPTIONS words...] [PROGRAM_ARGUMENTS words...])
#
# Adds to CTest:
#   NAME.scenarios  gates the scenarios and replays in these files and folders. Folders are searched when the test runs,
#                   so a new file needs no new build. The reports go to twinrun-out/NAME in the current build folder.
#   NAME.tests      gates each TWINRUN_TEST of these programs, with the saved failures beside their sources and in
#                   REGRESSIONS. The reports go to twinrun-out/NAME.tests.
#   NAME.TARGET     runs that program on both runtimes, and compares what it prints. GoogleTest prints times, so a program
#                   that links it and twinrun::testing is gated instead, and its reports go to twinrun-out/NAME.TARGET.
function(twinrun_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SCENARIOS;TESTS;REGRESSIONS;PROGRAMS;GATE_OPTIONS;PROGRAM_ARGUMENTS")
  if(ARG_UNPARSED_ARGUMENTS OR NOT (ARG_SCENARIOS OR ARG_TESTS OR ARG_PROGRAMS))
    message(FATAL_ERROR "twinrun_add_tests(${name}) takes SCENARIOS, TESTS or PROGRAMS after its name")
  endif()
  if(ARG_REGRESSIONS AND NOT ARG_TESTS)
    message(FATAL_ERROR "twinrun_add_tests(${name}) takes REGRESSIONS only with TESTS")
  endif()
  if(NOT TARGET twinrun::cli)
    message(FATAL_ERROR "twinrun_add_tests needs the twinrun command: build twinrun with TWINRUN_TOOLS=ON")
  endif()

  if(ARG_SCENARIOS)
    twinrun_detail_add_gate("${name}.scenarios" "${name}" "${ARG_SCENARIOS}" "${ARG_GATE_OPTIONS}")
  endif()
  if(ARG_TESTS)
    list(TRANSFORM ARG_TESTS REPLACE ".+" "$<TARGET_FILE:\\0>")
    list(APPEND ARG_TESTS ${ARG_REGRESSIONS})
    twinrun_detail_add_gate("${name}.tests" "${name}.tests" "${ARG_TESTS}" "${ARG_GATE_OPTIONS}")
  endif()
  foreach(program IN LISTS ARG_PROGRAMS)
    set(libraries "")
    if(TARGET ${program})
      get_target_property(libraries ${program} LINK_LIBRARIES)
    endif()
    if("twinrun::testing" IN_LIST libraries AND libraries MATCHES "GTest|gtest|gmock")
      twinrun_detail_add_gate("${name}.${program}" "${name}.${program}" "$<TARGET_FILE:${program}>" "${ARG_GATE_OPTIONS}")
    else()
      add_test(NAME "${name}.${program}" COMMAND twinrun::cli compare -- "$<TARGET_FILE:${program}>" ${ARG_PROGRAM_ARGUMENTS})
      set_tests_properties("${name}.${program}" PROPERTIES LABELS twinrun)
    endif()
  endforeach()
endfunction()
