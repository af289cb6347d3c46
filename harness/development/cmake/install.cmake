# The installed CMake package. The command, its helper and its corpus have their rules beside their targets.
include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/twinrun)

install(TARGETS twinrun_launch twinrun_shared twinrun_trace twinrun_p1 twinrun_p2 twinrun_testing twinrun_search
                twinrun_strategies twinrun_failure_text twinrun_backend
        EXPORT twinrun COMPONENT library INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET twinrun_storage)
  install(TARGETS twinrun_storage twinrun_reports EXPORT twinrun COMPONENT library)
endif()
if(TARGET twinrun_candidate)
  install(TARGETS twinrun_candidate twinrun_runner twinrun_oracle EXPORT twinrun COMPONENT library)
endif()
if(TARGET twinrun_plain)
  # `twinrun c++` links it, so it goes wherever the command does.
  install(TARGETS twinrun_plain EXPORT twinrun LIBRARY DESTINATION libexec/twinrun)
endif()
install(EXPORT twinrun NAMESPACE twinrun:: DESTINATION ${package} FILE twinrun-libraries.cmake COMPONENT library)
if(TARGET twinrun_cli)
  install(EXPORT twinrun_tools NAMESPACE twinrun:: DESTINATION ${package} FILE twinrun-tools.cmake COMPONENT library)
endif()

# `twinrun lint` reads the headers too, so they go wherever the command does.
install(DIRECTORY shared/include/ shared/trace/include/ harness/testing/include/
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} REGEX "/twinrun/(core|seeded|trace)$" EXCLUDE)

install(FILES harness/tools/gdb/twinrun_gdb.py DESTINATION ${CMAKE_INSTALL_DATADIR}/twinrun COMPONENT library)

write_basic_package_version_file(twinrun-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(harness/development/cmake/twinrun-config.cmake.in twinrun-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/twinrun-config.cmake ${PROJECT_BINARY_DIR}/twinrun-config-version.cmake
              harness/development/cmake/twinrun_add_runtime.cmake
              harness/development/cmake/twinrun_add_tests.cmake harness/development/cmake/twinrun_instrument.cmake
        DESTINATION ${package} COMPONENT library)
