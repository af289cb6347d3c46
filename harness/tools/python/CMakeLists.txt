find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

# The build tree gets a package that works as it stands: put this folder's parent on PYTHONPATH.
set(package ${PROJECT_BINARY_DIR}/python/twinrun)

Python_add_library(twinrun_python MODULE WITH_SOABI src/module.cpp src/work.cpp)
target_link_libraries(twinrun_python PRIVATE twinrun_gate twinrun_strategies pybind11::headers)
# It only passes strings on, and pybind11 takes twice as long to compile when optimised.
target_compile_options(twinrun_python PRIVATE -O0)
target_link_options(twinrun_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(twinrun_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                                CXX_VISIBILITY_PRESET hidden)
add_dependencies(twinrun_python twinrun_cli)

if(SKBUILD)
  install(TARGETS twinrun_python DESTINATION ${SKBUILD_PLATLIB_DIR}/twinrun)
  return()
endif()

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/twinrun twinrun/*.py twinrun/_builder)
file(MAKE_DIRECTORY ${package}/_prefix)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/twinrun/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
foreach(folder IN ITEMS bin libexec share)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/${folder} ${package}/_prefix/${folder} SYMBOLIC)
endforeach()
