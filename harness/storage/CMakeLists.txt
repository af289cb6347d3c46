find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
twinrun_library(storage PUBLIC twinrun_reports
                PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_definitions(twinrun_storage PRIVATE TWINRUN_RELEASE="${PROJECT_VERSION}")
