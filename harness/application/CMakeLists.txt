find_package(fmt REQUIRED)
add_subdirectory(workers)

twinrun_library(application PUBLIC twinrun_checks twinrun_explore twinrun_oracle twinrun_reports twinrun_workers
                PRIVATE fmt::fmt-header-only)
target_compile_definitions(twinrun_application PRIVATE TWINRUN_RELEASE="${PROJECT_VERSION}")
