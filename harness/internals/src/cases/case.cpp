#include "case.hpp"

#include <fmt/format.h>

#include <utility>

#include <twinrun/backend/handoff.hpp>
#include <twinrun/launch/execute.hpp>

#include "machine/machine.hpp"

namespace twinrun::internals {
namespace {

constexpr std::uint64_t most_steps_of_a_case = 1'000'000;
constexpr unsigned preemptions_of_small_cases = 2;

Judgement run_case(const Case& chosen, const Setup& setup) {
  Outside outside;
  const detail::Settings settings{
      .workers = setup.workers, .domains = chosen.domains, .fixed_stacks = chosen.fixed_stacks};
  detail::Ending ending = launch::execute(setup.runtime, settings, [&] { chosen.program(outside); });
  const Verdict verdict = ending.execution.outcome.verdict;
  if (verdict == chosen.verdict) return {};
  const std::string cause = ending.execution.message.empty() ? "" : ": " + ending.execution.message;
  return {reports::Failure{.verdict = Verdict::illegal,
                           .check = reports::Check::internals,
                           .rule = "a run ends as its program must",
                           .message = fmt::format("the verdict must be {}, but is {}{}", to_string(chosen.verdict),
                                                  to_string(verdict), cause),
                           .execution = std::move(ending.execution)}};
}

std::vector<Workload> list_cases() {
  std::vector<Workload> subjects;
  const auto add = [&](std::span<const Case> cases, std::optional<unsigned> preemptions) {
    for (const Case& each : cases) {
      subjects.push_back({.name = std::string(each.name),
                          .run = std::bind_front(run_case, each),
                          .step_limit = most_steps_of_a_case,
                          .only_on = each.only_on,
                          .preemptions = preemptions});
    }
  };
  add(waking_cases(), std::nullopt);
  add(queue_cases(), std::nullopt);
  add(budget_cases(), std::nullopt);
  add(small_cases(), preemptions_of_small_cases);
  return subjects;
}

}  // namespace

const std::vector<Workload>& built_in_cases() {
  static const std::vector<Workload> subjects = list_cases();
  return subjects;
}

Outside::~Outside() {
  for (Outsider& each : outsiders_) each.thread.join();
}

void Outside::start(std::function<void()> work) {
  Outsider& made = outsiders_.emplace_back(Outsider{std::move(work)});
  made.thread.start([](void* self) { std::exchange(static_cast<Outsider*>(self)->work, nullptr)(); }, &made);
}

void require(bool holds, std::string_view promise) {
  if (!holds) Machine::active().fail({Verdict::illegal, std::string(promise), "the program saw otherwise"});
}

TaskHandle start(Scope& scope, const TaskOptions& options, std::function<void()> body) {
  return scope.spawn(options, std::move(body));
}

void with_scope(detail::FunctionRef<void(Scope&)> body) { scope(body); }

void together(std::initializer_list<Role> roles) {
  with_scope([&](Scope& scope) {
    for (const Role& role : roles) start(scope, {.name = role.name}, role.body);
  });
}

void block_until_helped(void (*help)()) {
  detail::Handoff done;
  with_scope([&](Scope& scope) {
    start(scope, {.name = "helper"}, [&] {
      help();
      done.give();
    });
    done.await();
  });
}

}  // namespace twinrun::internals
