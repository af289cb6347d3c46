find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

twinrun_library(reports PUBLIC twinrun_trace PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

if(TWINRUN_TESTS)
  find_package(pugixml REQUIRED)
  twinrun_tests(reports twinrun_reports pugixml::pugixml nlohmann_json::nlohmann_json)
endif()
