find_package(fmt REQUIRED)
add_subdirectory(workers)

twinrun_library(application PUBLIC twinrun_checks twinrun_explore twinrun_oracle twinrun_storage twinrun_workers
                PRIVATE fmt::fmt-header-only)
