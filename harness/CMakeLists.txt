if(TWINRUN_TOOLS)
  add_subdirectory(workers)
endif()
