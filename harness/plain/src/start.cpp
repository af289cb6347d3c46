#include <cstdio>
#include <cstdlib>
#include <map>

#include <twinrun/launch/execute.hpp>
#include <twinrun/testing.hpp>

#include "interception.hpp"
#include "restart/program_heap.hpp"
#include "restart/whole_program.hpp"

namespace twinrun::plain {
namespace {
WholeProgram* the_program;
std::map<trace::Outcome, int>* seen;
detail::Ending instrumented(const detail::RuntimeEntry& runtime, const detail::Settings& settings,
                            detail::FunctionRef<void()>) {
  auto ending = the_program->execute(runtime, settings);
  ++(*seen)[ending.execution.outcome];
  return ending;
}
}  // namespace

extern "C" int __libc_start_main(MainFunction* main, int count, char** words, void (*init)(), void (*fini)(),
                                 void (*loader_fini)(), void* stack_end) {
  if (!restarts_program()) return REAL(__libc_start_main)(main, count, words, init, fini, loader_fini, stack_end);
  finish_loading();
  seen = new std::map<trace::Outcome, int>;
  Finding found;
  {
    WholeProgram program(main, count, words);
    the_program = &program;
    launch::instrumentation = instrumented;
    found = explore({.runs = static_cast<std::size_t>(std::atoi(std::getenv("TWINRUN_PLAIN"))),
                     .strategy = std::getenv("STRATEGY") ? std::getenv("STRATEGY") : "auto"},
                    [] {});
  }
  std::puts(found.report.c_str());
  if (std::getenv("SEEN"))
    for (auto& [o, n] : *seen)
      std::printf("%s %s x%d\n", std::string(to_string(o.verdict)).c_str(), o.output.empty() ? "" : o.output[0].c_str(),
                  n);
  std::fflush(stdout);
  std::_Exit(found.verdict != Verdict::pass);
}
}  // namespace twinrun::plain
