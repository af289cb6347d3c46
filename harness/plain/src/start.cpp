// Where an instrumented program starts. Unless twinrun has something to ask of it, it starts as it would without us.
#include <sys/personality.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <set>
#include <string>

#include <twinrun/detail/test_framework.hpp>
#include <twinrun/launch/environment.hpp>
#include <twinrun/launch/execute.hpp>
#include <twinrun/platform/process.hpp>
#include <twinrun/reports/cases.hpp>
#include <twinrun/testing.hpp>

#include "calls/exits.hpp"
#include "hooks/accesses.hpp"
#include "interception.hpp"
#include "restart/program_heap.hpp"
#include "restart/whole_program.hpp"

namespace twinrun::plain {
namespace {

/// To twinrun::testing, a program with an ordinary `main` is a framework that has one test.
class SingleTest final : public detail::TestFramework {
 public:
  std::string current_test() const override { return {}; }
  std::set<std::string> selected_tests() const override { return {reports::whole_program_case}; }
  detail::Selection only(const std::string& /*test*/) const override { return {}; }
  detail::Selection unfinished_tests() const override { return {}; }
  void divert(std::function<bool(detail::Complaint)> /*hear*/) override {}
  void begin_run() override {}
  bool wants_skip() const override { return false; }
  void restore(bool /*skips*/) override {}
  void fail(const std::string& report) override { failure = report; }

  std::string failure;
};

constinit WholeProgram* whole_program = nullptr;

/// Empty if there is nothing that would let a fault pass unseen.
std::string why_it_cannot_be_judged() {
  if (std::ranges::any_of(modules(), &Module::is_race_detector)) {
    return "the program is linked with the real ThreadSanitizer; link it with `twinrun c++` and no -fsanitize=thread";
  }
  if (has_free_thread()) return "a shared library starts a thread as it is loaded, which twinrun cannot control";
  if (has_instrumented_code) return {};
  return "the program has no instrumented code; compile it with `twinrun c++`, and without -flto, which loses it";
}

detail::Ending execute_instrumented(const detail::RuntimeEntry& runtime, const detail::Settings& settings,
                                    detail::FunctionRef<void()> body) {
  detail::Ending ending = whole_program
                              ? whole_program->execute(runtime, settings)
                              : ControlledRun::execute(ControlledRun::Extent::test_body, runtime, settings, body);
  if (std::string why = why_it_cannot_be_judged(); !why.empty()) {
    ending = {{.outcome = {Verdict::inconclusive}, .message = std::move(why)}};
  }
  return ending;
}

/// Programs hash addresses, so a replay needs them to be the same. And a function that is bound at its first call would
/// be bound again in each execution. Either only helps, so a refusal is no error.
void start_again_at_fixed_addresses(char** words) {
  if (std::getenv("LD_BIND_NOW")) return;
  setenv("LD_BIND_NOW", "1", 1);
  personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
  execv(std::filesystem::read_symlink("/proc/self/exe").c_str(), words);
}

int serve(MainFunction* main, int count, char** words) try {
  const bool is_by_hand = std::getenv("TWINRUN_CHANNEL") == nullptr;
  static SingleTest& test = *new SingleTest;
  detail::use_framework(test);
  detail::declare_test(reports::whole_program_case, nullptr);
  // A bad setting is then an error in the input, and no failure of the program.
  ProcessState::get();
  launch::memory_checks_from_environment();
  if (detail::is_asked_for_cases()) detail::answer_with_cases();
  {
    WholeProgram program(main, count, words, !is_by_hand);
    whole_program = &program;
    const auto nothing = [] {};
    detail::run_test({},
                     {.run = nothing, .name = reports::whole_program_case, .is_named = true, .is_whole_program = true});
  }
  detail::end_if_replay_is_untaken();
  detail::write_error(test.failure);
  return test.failure.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  detail::write_error(std::string("twinrun: ") + error.what() + '\n');
  return 2;
}

}  // namespace

extern "C" int __libc_start_main(MainFunction* main, int count, char** words, void (*initialise)(), void (*finalise)(),
                                 void (*finalise_libraries)(), void* stack_end) {
  finish_loading();
  own_code = std::ranges::find(modules(), Module::Role::twinrun, &Module::role)->code;
  launch::instrumentation = execute_instrumented;
  if (!restarts_program()) {
    catch_termination();
    return REAL(__libc_start_main)(main, count, words, initialise, finalise, finalise_libraries, stack_end);
  }
  start_again_at_fixed_addresses(words);
  // Not `exit`: the program's own destructors have run at the end of each execution.
  const int status = serve(main, count, words);
  std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace twinrun::plain
