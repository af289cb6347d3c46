find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

twinrun_library(reports PUBLIC twinrun_trace PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
