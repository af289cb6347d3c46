find_package(fmt REQUIRED)
add_subdirectory(workers)

twinrun_library(application PUBLIC twinrun_checks twinrun_explore twinrun_oracle twinrun_storage twinrun_workers
                PRIVATE fmt::fmt-header-only)

include(../plain/instrumentation.cmake)
foreach(kind IN ITEMS GNU Clang any link)
  list(JOIN twinrun_instrument_${kind} [[", "]] ${kind}_flags)
endforeach()
configure_file(src/instrumentation_flags.hpp.in generated/instrumentation_flags.hpp @ONLY)
target_include_directories(twinrun_application PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
twinrun_tests(application twinrun_application)
