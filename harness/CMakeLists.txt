if(TWINRUN_TOOLS)
  add_subdirectory(generate)
  add_subdirectory(workers)
endif()
