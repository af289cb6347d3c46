#pragma once

#include <cassert>
#include <map>
#include <string>

/// Runs the case that the program's first argument names.
inline int run_case(const char* name, const std::map<std::string, void (*)()>& cases) {
  cases.at(name)();
  return 0;
}
