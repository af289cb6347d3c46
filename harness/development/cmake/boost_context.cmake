# Sets twinrun_context to what a target links in order to switch stacks.
#
# Boost.Context's static library is taken if it lies beside the shared one, so that the command and the Python package
# need no Boost where they run. Only its switch is linked, which is position-independent even where the rest is not.
# Boost_USE_STATIC_LIBS would do the same, but fails where there is no such library, and would bind a parent project too.
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS context)

get_target_property(boost_context_file Boost::context LOCATION)
string(REGEX REPLACE "\\.so[.0-9]*$" ".a" boost_context_file "${boost_context_file}")
if(EXISTS "${boost_context_file}")
  set(twinrun_context Boost::headers "$<BUILD_INTERFACE:${boost_context_file}>" $<INSTALL_INTERFACE:Boost::context>)
else()
  set(twinrun_context Boost::context)
  set(twinrun_needs_shared_boost ON)
  if(TWINRUN_TOOLS)
    message(NOTICE "twinrun: there is no ${boost_context_file}, so the command will need the shared library to run")
  endif()
endif()
