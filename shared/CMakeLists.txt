add_subdirectory(trace)
twinrun_library(shared PUBLIC twinrun_trace Threads::Threads PRIVATE Boost::headers)
# Without it, a large frame can jump over a stack's guard.
target_compile_options(twinrun_shared PUBLIC -fstack-clash-protection)
# A plugin that holds twinrun must stay loaded, since its handler for stack overflow stays installed.
target_link_options(twinrun_shared INTERFACE LINKER:-z,nodelete)
if(TWINRUN_SANITIZE)
  # Whoever links a sanitized twinrun needs the sanitizer too.
  target_compile_options(twinrun_shared INTERFACE -fsanitize=${TWINRUN_SANITIZE})
  target_link_options(twinrun_shared INTERFACE -fsanitize=${TWINRUN_SANITIZE})
endif()

# What a runtime links. It brings the library's code, but of its headers only the seam, platform/ and the two small
# ones that those include. So a runtime that reaches past the seam does not compile.
set(seam ${CMAKE_CURRENT_BINARY_DIR}/seam)
file(MAKE_DIRECTORY ${seam}/twinrun/detail)
foreach(entry IN ITEMS backend backend.hpp platform detail/function_ref.hpp priority.hpp)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include/twinrun/${entry} ${seam}/twinrun/${entry} SYMBOLIC)
endforeach()
add_library(twinrun_backend INTERFACE)
target_include_directories(twinrun_backend INTERFACE $<BUILD_INTERFACE:${seam}>)
target_compile_options(twinrun_backend INTERFACE -fstack-clash-protection)
target_link_libraries(twinrun_backend INTERFACE $<LINK_ONLY:twinrun_shared> ${twinrun_context})

# A link-time optimiser does not see the symbols of top-level assembly.
set_source_files_properties(src/platform/saved_stack.cpp src/platform/throw_site.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fno-lto)

include(${PROJECT_SOURCE_DIR}/harness/development/cmake/libbacktrace.cmake)
twinrun_add_libbacktrace(twinrun_shared)

if(TWINRUN_TESTS)
  add_subdirectory(tests)
endif()
