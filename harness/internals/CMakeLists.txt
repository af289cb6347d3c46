# Fibers that switch among fibers, and are dropped where they stand, are more than a sanitizer can follow.
if(TWINRUN_SANITIZE)
  return()
endif()
find_package(fmt REQUIRED)

# The second build: the same sources, with simulated/ ahead of the shipped sync.hpp. As objects, they take the place of
# the libraries that twinrun_checks would bring.
set(second_build)
foreach(library IN ITEMS shared p1 p2 launch runner)
  get_target_property(sources twinrun_${library} SOURCES)
  list(FILTER sources EXCLUDE REGEX "/shared/src/(platform/(sync|per_thread)\\.cpp|parallel/|statics/)")
  add_library(twinrun_simulated_${library} OBJECT ${sources})
  target_include_directories(twinrun_simulated_${library} PRIVATE simulated
                             $<TARGET_PROPERTY:twinrun_${library},INCLUDE_DIRECTORIES>)
  target_compile_definitions(twinrun_simulated_${library} PRIVATE
                             $<TARGET_PROPERTY:twinrun_${library},COMPILE_DEFINITIONS>)
  # Its time goes to the machine and the oracle, so more than this would only slow the build.
  target_compile_options(twinrun_simulated_${library} PRIVATE -Og)
  list(APPEND second_build $<TARGET_OBJECTS:twinrun_simulated_${library}>)
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(twinrun_internals OBJECT ${sources})
target_sources(twinrun_internals INTERFACE ${second_build})
target_include_directories(twinrun_internals PUBLIC simulated src ${PROJECT_SOURCE_DIR}/p2_coroutine/src)
target_link_libraries(twinrun_internals PUBLIC twinrun_checks twinrun_generate ${twinrun_context} fmt::fmt-header-only)

add_executable(twinrun_internals_helper helper/main.cpp)
set_target_properties(twinrun_internals_helper PROPERTIES OUTPUT_NAME twinrun-internals)
target_link_libraries(twinrun_internals_helper PRIVATE twinrun_internals)
add_dependencies(twinrun_cli twinrun_internals_helper)
install(TARGETS twinrun_internals_helper DESTINATION bin)

twinrun_tests(internals twinrun_internals)
