# The whole build under Emscripten: the shared library and P2, on a platform of their own. See docs/web.md.
if(EMSCRIPTEN_VERSION VERSION_LESS 4)
  message(FATAL_ERROR "twinrun needs Emscripten 4 or later, and this is ${EMSCRIPTEN_VERSION}")
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
set(TWINRUN_TESTS OFF) # They need GoogleTest and threads. development/ has those of the web.
set(root ${PROJECT_SOURCE_DIR})
set(exceptions -fwasm-exceptions)
# libc++ 18 has std::jthread only as an experiment. The platform's classes have fields that only Linux uses.
add_compile_options(${exceptions} -fexperimental-library -Wno-unused-private-field)

# Makes TARGET stand for a header-only library of the host. Only its folder is taken, since the host's C library may
# lie beside it.
function(twinrun_borrow_headers target folder header)
  find_path(TWINRUN_${folder}_HEADERS ${folder}/${header} PATHS /usr/local/include /usr/include ENV CPATH
            NO_CMAKE_FIND_ROOT_PATH REQUIRED DOC "The folder that holds ${folder}/")
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/borrowed)
  file(CREATE_LINK ${TWINRUN_${folder}_HEADERS}/${folder} ${CMAKE_CURRENT_BINARY_DIR}/borrowed/${folder} SYMBOLIC)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/borrowed)
endfunction()

file(GLOB_RECURSE portable CONFIGURE_DEPENDS ${root}/shared/src/*.cpp ${root}/shared/trace/src/*.cpp)
list(FILTER portable EXCLUDE REGEX "/shared/src/(platform/|core/task_dump|core/task_inspector|net/blocking_pool)")
set(from_linux exceptions same_sanitizer net/names)
list(TRANSFORM from_linux REPLACE ".+" "${root}/shared/src/platform/\\0.cpp")
file(GLOB own CONFIGURE_DEPENDS platform/*.cpp ${root}/p2_coroutine/src/*.cpp ${root}/harness/launch/src/*.cpp)

add_library(twinrun_web STATIC ${portable} ${from_linux} ${own})
add_library(twinrun::twinrun ALIAS twinrun_web)
twinrun_borrow_headers(twinrun_boost boost version.hpp)
target_link_libraries(twinrun_web PRIVATE twinrun_boost)
target_include_directories(twinrun_web PUBLIC include ${root}/shared/include ${root}/shared/trace/include
                                              ${root}/harness/launch/include ${root}/p2_coroutine/include
                                       PRIVATE ${root}/shared/src ${root}/p1_blocking/include)
target_compile_features(twinrun_web PUBLIC cxx_std_23)
target_compile_options(twinrun_web PUBLIC ${exceptions})
target_link_options(twinrun_web INTERFACE ${exceptions} -sJSPI -Wno-experimental -lembind
  "SHELL:--js-library \"${CMAKE_CURRENT_SOURCE_DIR}/platform/host.js\""
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB
  -sSTACK_SIZE=1MB
  -sSTACK_OVERFLOW_CHECK=2 # in place of guard pages
  -sEXIT_RUNTIME -sEXCEPTION_STACK_TRACES # so that a program ends as it would natively
  -O1 -Wno-version-check) # conda-forge's binaryen cannot optimise what its compiler makes.
set_property(TARGET twinrun_web PROPERTY INTERFACE_LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/platform/host.js)

if(TWINRUN_TOOLS)
  # What twinrun_add_runtime needs. It is the harness that is large here, and it need not be fast.
  twinrun_borrow_headers(twinrun_fmt fmt format.h)
  twinrun_borrow_headers(twinrun_json nlohmann json.hpp)
  add_library(twinrun_candidate INTERFACE)
  add_library(twinrun::candidate ALIAS twinrun_candidate)
  target_link_options(twinrun_candidate INTERFACE -sNODERAWFS)
  foreach(folder IN ITEMS oracle reports harness/scenarios/runner harness/certify/candidate)
    cmake_path(GET folder FILENAME name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/${folder}/src/*.cpp)
    add_library(twinrun_web_${name} STATIC EXCLUDE_FROM_ALL ${sources})
    target_include_directories(twinrun_web_${name} PRIVATE ${root}/oracle/include ${root}/reports/include
                               ${root}/harness/scenarios/runner/include ${root}/${folder}/include)
    target_compile_definitions(twinrun_web_${name} PRIVATE FMT_HEADER_ONLY TWINRUN_RELEASE="${PROJECT_VERSION}")
    target_compile_options(twinrun_web_${name} PRIVATE -O0)
    target_link_libraries(twinrun_web_${name} PRIVATE twinrun_web twinrun_boost twinrun_fmt twinrun_json)
    target_link_libraries(twinrun_candidate INTERFACE twinrun_web_${name})
  endforeach()
endif()
