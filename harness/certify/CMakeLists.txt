# Like twinrun_fuzz, this stands apart from the application layer because it brings RapidCheck.
find_package(fmt REQUIRED)
twinrun_library(certify PUBLIC twinrun_application PRIVATE twinrun_generate fmt::fmt-header-only)
add_subdirectory(candidate)

if(TWINRUN_TESTS AND NOT TWINRUN_SANITIZE)
  add_subdirectory(boost_fiber)
  add_subdirectory(tests)
endif()
