# pip cannot install system packages, so a build for it first names all that are missing, in one line to paste.
# pyproject.toml has this read twice: before the compiler is looked for, and after.
set(missing "")

function(twinrun_needs package)
  find_package(${ARGN} QUIET)
  if(NOT ${ARGV1}_FOUND)
    set(missing ${missing} ${package} PARENT_SCOPE)
  endif()
endfunction()

if(CMAKE_CXX_COMPILER_LOADED)
  twinrun_needs(libboost-context1.81-dev Boost 1.81 CONFIG COMPONENTS context)
  twinrun_needs(libfmt-dev fmt)
  twinrun_needs(libcli11-dev CLI11)
  twinrun_needs(nlohmann-json3-dev nlohmann_json 3.11)
  twinrun_needs(librapidcheck-dev rapidcheck)
  twinrun_needs(python3-dev Python COMPONENTS Interpreter Development.Module)
elseif(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(any_compiler NAMES c++ g++ clang++ NO_CACHE)
  if(NOT any_compiler)
    set(missing g++)
  endif()
endif()

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "twinrun is built from source, and needs system packages that are missing. On Debian or Ubuntu:\n"
                      "  sudo apt-get install ${missing}\n"
                      "Any Boost from 1.81 on will do, such as libboost-context-dev on a newer system.")
endif()
