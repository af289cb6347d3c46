# libFuzzer programs for whatever reads a user's file. docs/checks.md says how to run them.
foreach(reader IN ITEMS scenario replay report)
  add_executable(fuzz_${reader} ${reader}.cpp)
  target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
endforeach()
target_link_libraries(fuzz_scenario PRIVATE twinrun_oracle)
target_link_libraries(fuzz_replay PRIVATE twinrun_explore)
target_link_libraries(fuzz_report PRIVATE twinrun_reports)
