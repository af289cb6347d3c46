#include <algorithm>
#include <array>
#include <vector>

#include "draft.hpp"

namespace twinrun::generate {
namespace {

/// The variables of the function being written.
struct Locals {
  std::vector<std::string> results;
  std::string zeroed;  ///< A statement that a cancellation skips must not leave its variable unassigned.
};

/// What lies around the statement being written.
struct Surroundings {
  Locals* locals = nullptr;
  int depth = 0;
  bool in_scope = false;
  bool in_loop = false;
  bool rescued = false;  ///< A timeout, or the end of a scope, will cancel whatever blocks here.
  bool handled = false;
  std::vector<std::string> held;
  std::vector<std::string> tasks;

  [[nodiscard]] bool holds(const std::string& lock) const { return std::ranges::count(held, lock) > 0; }
};

class Mixture {
  using Part = std::string (Mixture::*)(const Surroundings&);

 public:
  /// A fault often needs many operations of a few kinds, so each case leaves most kinds out.
  explicit Mixture(Draft& draft) : draft_(draft) {
    constexpr auto on_objects =
        std::to_array<Part>({&Mixture::channels, &Mixture::channels, &Mixture::selects, &Mixture::mutexes,
                             &Mixture::rwlocks, &Mixture::semaphores, &Mixture::condvars, &Mixture::atomics});
    constexpr auto others =
        std::to_array<Part>({&Mixture::timers, &Mixture::cancellation, &Mixture::failures, &Mixture::scopes,
                             &Mixture::control, &Mixture::roaming, &Mixture::effects});
    const bool large = draft.chance(20);
    for (int count = draft.chance(large ? 80 : 30) ? 2 : 1; count > 0; --count) {
      parts_.insert(parts_.end(), 2, on_objects.at(draft.below(on_objects.size())));
    }
    object_parts_ = static_cast<int>(parts_.size());
    for (int count = 1 + draft.below(large ? 4 : 2); count > 0; --count)
      parts_.push_back(others.at(draft.below(others.size())));
    workers_ = large ? 2 + draft.below(2) : (draft.chance(35) ? 2 : 1);
    longest_ = large ? 3 : 2;
    nestings_ = large ? 6 : 3;
  }

  std::string write() {
    Locals locals;
    const Surroundings site{.locals = &locals};
    const bool effects_used = std::ranges::count(parts_, &Mixture::effects) > 0;
    std::string body = effects_used && draft_.chance(50) ? handler_block(site, &Mixture::main_scope) : main_scope(site);
    if (uses_channel_) body += "; " + keep(site, "try_recv(c)");
    if (uses_atomic_) body += "; " + keep(site, "load(a)");
    return draft_.finish(fmt::format("x = 0; {}{}; {}", locals.zeroed, body, print_results(locals)));
  }

 private:
  // Structure.

  std::string main_scope(const Surroundings& site) { return scope(site, workers_); }

  std::string scope(Surroundings site, int workers) {
    const Surroundings outside = site;
    const bool cancels = draft_.chance(55);
    Surroundings child{.depth = site.depth, .rescued = cancels || site.rescued, .handled = site.handled};
    std::string body;
    std::string joins;
    std::string name;
    for (int index = 0; index < workers; ++index) {
      if (name.empty() || !draft_.chance(30)) name = function("worker", child);
      const std::string& task = site.tasks.emplace_back(fmt::format("t{}", draft_.fresh()));
      body += fmt::format("{} = spawn {}({}); ", task, name, draft_.fresh());
      if (draft_.chance(70)) joins += "; " + keep(outside, fmt::format("catch join({})", task));
    }
    site.in_scope = true;
    body += statements(site);
    if (cancels) body += "; cancel()";
    return maybe_catch(outside, fmt::format("scope {{ {} }}", body)) + joins;
  }

  std::string function(std::string_view role, Surroundings site) {
    Locals locals;
    site.locals = &locals;
    site.in_scope = site.in_loop = false;
    site.tasks.clear();
    std::string body = statements(site);
    if (locals.results.size() > 1) body += "; " + print_results(locals);
    return draft_.function(role, fmt::format("{}{}; return {}", locals.zeroed, body, known_value(site)));
  }

  std::string statements(const Surroundings& site) {
    std::string text;
    for (int count = site.depth > 0 && !draft_.chance(30) ? 1 : 1 + draft_.below(longest_); count > 0; --count) {
      // Once the nesting is used up, only the operations on objects are left, and those stay flat.
      const int choices = nestings_ > 0 ? static_cast<int>(parts_.size()) : object_parts_;
      text += (this->*parts_.at(draft_.below(choices)))(site) + "; ";
    }
    return text;
  }

  std::string inner(Surroundings site) {
    if (nestings_-- <= 0) return "";
    ++site.depth;
    return statements(site);
  }

  std::string while_holding(Surroundings site, const std::string& lock) {
    site.held.push_back(lock);
    return draft_.chance(60) ? inner(site) : "";
  }

  // Values.

  static std::string print_results(const Locals& locals) {
    std::string text = "print(x";
    for (const std::string& result : locals.results) text += ", " + result;
    return text + ")";
  }

  static std::string known_value(const Surroundings& site) {
    return site.locals->results.empty() ? "x" : site.locals->results.back();
  }

  static std::string result(const Surroundings& site) {
    const std::string& name = site.locals->results.emplace_back(fmt::format("r{}", site.locals->results.size()));
    site.locals->zeroed += name + " = 0; ";
    return name;
  }

  static std::string keep(const Surroundings& site, const std::string& action) { return result(site) + " = " + action; }

  std::string maybe_catch(const Surroundings& site, const std::string& action) {
    return draft_.chance(40) ? keep(site, "catch " + action) : action;
  }

  std::string payload() {
    if (draft_.chance(8)) return draft_.one_of({"\"text\"", "closed", "cancelled", "-x", "x * 3 % 4"});
    return draft_.chance(40) ? "x" : std::to_string(draft_.fresh());
  }

  std::string condition(const Surroundings& site) {
    if (draft_.chance(50)) return known_value(site) + draft_.one_of({" == ok", " != 0", " == cancelled or x == 1"});
    return draft_.one_of({"x % 2 == 0", "x > 2 and x <= 6", "not x / 2 >= 2", "x - 1 < 3"});
  }

  /// Mostly with a way out, or most cases would deadlock at once.
  std::string blocking(const Surroundings& site, const std::string& statement) {
    return site.rescued || draft_.chance(20) ? statement : fmt::format("timeout(1) {{ {} }}", statement);
  }

  std::string waits(const Surroundings& site, const std::string& action) {
    return blocking(site, keep(site, (draft_.chance(40) ? "catch " : "") + action));
  }

  // Objects.

  std::string channel() {
    const std::string name = uses_channel_ && draft_.chance(25) ? "d" : "c";
    uses_channel_ = true;
    return draft_.let(name, draft_.one_of({"channel(0)", "channel(1)", "channel(1)", "channel(2)"}));
  }

  std::string channels(const Surroundings& site) {
    const std::string name = channel();
    const int kind = draft_.below(9);
    if (kind < 2) return waits(site, fmt::format("send({}, {})", name, payload()));
    if (kind < 4) return waits(site, fmt::format("recv({})", name));
    if (kind < 6) return keep(site, fmt::format("try_send({}, {})", name, payload()));
    if (kind < 7) return keep(site, fmt::format("try_recv({})", name));
    if (kind < 8) return fmt::format("close({})", name);
    const std::string value = payload();
    return fmt::format("own = channel(1); try_send(own, {}); close(own); {}", value, keep(site, "try_recv(own)"));
  }

  std::string selects(const Surroundings& site) {
    const std::string variable = result(site);
    std::string arms;
    for (int count = 1 + draft_.below(3); count > 0; --count) {
      const std::string name = channel();
      const std::string arm =
          draft_.chance(50) ? fmt::format("send({}, {})", name, payload()) : fmt::format("recv({})", name);
      arms += fmt::format("{} = {} {{ {} }}; ", variable, arm, draft_.chance(15) ? inner(site) : "");
    }
    if (site.rescued && draft_.chance(50)) return maybe_catch(site, fmt::format("select {{ {} }}", arms));
    const std::string fallback = draft_.one_of({"default", "after(1)", "after(0)", "after(2) { }; after(1)"});
    return fmt::format("select {{ {}{} {{ {} = empty }} }}", arms, fallback, variable);
  }

  std::string mutexes(const Surroundings& site) {
    const std::string name = draft_.let(site.holds("m") || draft_.chance(20) ? "n" : "m", "mutex()");
    const int kind = site.holds(name) ? 0 : draft_.below(5);
    const std::string body = while_holding(site, name);
    if (kind == 0) return fmt::format("{0} = try_lock({1}); if {0} {{ {2}; unlock({1}) }}", result(site), name, body);
    if (kind == 1) return fmt::format("lock({0}); {1}; unlock({0})", name, body);
    return maybe_catch(site, fmt::format("with({}) {{ {} }}", name, body));
  }

  std::string rwlocks(const Surroundings& site) {
    draft_.let("l", "rwlock()");
    if (site.holds("l")) return blocking(site, "catch read_lock(l); catch read_unlock(l)");
    const std::string body = while_holding(site, "l");
    if (draft_.chance(50)) return maybe_catch(site, fmt::format("with(l) {{ {} }}", body));
    return fmt::format("{0}lock(l); {1}; {0}unlock(l)", draft_.one_of({"read_", "read_", ""}), body);
  }

  std::string semaphores(const Surroundings& site) {
    draft_.let("s", draft_.one_of({"semaphore(0)", "semaphore(1)", "semaphore(1)", "semaphore(2)"}));
    const std::string permits = draft_.one_of({"s", "s", "s", "s, 2", "s, 2", "s, 3", "s, 0"});
    if (draft_.chance(35)) return fmt::format("release({})", permits);
    if (draft_.chance(60)) return waits(site, fmt::format("acquire({})", permits));
    return blocking(site, fmt::format("acquire({0}); {1}; release({0})", permits, while_holding(site, "s")));
  }

  std::string condvars(const Surroundings& site) {
    draft_.let("m", "mutex()");
    draft_.let("cv", "condvar()");
    const std::string operation = draft_.chance(45)
                                      ? waits(site, "wait(cv, m)")
                                      : draft_.one_of({"notify_one(cv)", "notify_one(cv)", "notify_all(cv)"});
    const bool bare = site.holds("m") || (operation.starts_with("notify") && draft_.chance(60));
    return bare ? operation : fmt::format("with(m) {{ {} }}", operation);
  }

  std::string atomics(const Surroundings& site) {
    draft_.let("a", "atomic(0)");
    uses_atomic_ = true;
    if (draft_.chance(25)) return fmt::format("store(a, {})", draft_.fresh());
    if (draft_.chance(20)) return "seen = load(a); store(a, seen + 1)";
    return keep(site, draft_.one_of({"load(a)", "add(a, 1)", "cas(a, 0, x + 1)", "exchange(a, x + 2)"}));
  }

  // The rest of the language.

  std::string any_task(const Surroundings& site) {
    return site.tasks.at(draft_.below(static_cast<int>(site.tasks.size())));
  }

  std::string timers(const Surroundings& site) {
    if (draft_.chance(30)) return maybe_catch(site, draft_.one_of({"sleep(1)", "sleep(0)", "sleep(-1)"}));
    Surroundings timed = site;
    timed.rescued = true;
    std::string body = inner(timed);
    if (draft_.chance(25)) body += maybe_catch(site, "oversleep()");
    return keep(site, fmt::format("timeout({}) {{ {} }}", draft_.below(3), body));
  }

  std::string cancellation(const Surroundings& site) {
    if (!site.tasks.empty() && draft_.chance(50)) return fmt::format("cancel({})", any_task(site));
    if (site.in_scope && draft_.chance(40)) return "cancel()";
    Surroundings within = site;
    if (draft_.chance(35)) {
      within.in_scope = within.rescued = true;
      return maybe_catch(site, fmt::format("scope {{ cancel(); {} }}", inner(within)));
    }
    within.rescued = false;
    return fmt::format("shield {{ {} }}", inner(within));
  }

  std::string failures(const Surroundings& site) {
    if (draft_.chance(40)) return maybe_catch(site, fmt::format("assert({}, \"doubt\")", condition(site)));
    if (!draft_.chance(30)) return maybe_catch(site, draft_.one_of({"panic(x)", "panic(x)", "overflow()"}));
    draft_.let("m", "mutex()");
    return maybe_catch(
        site, draft_.one_of({"unlock(m)", "with(m) { lock(m) }", "with(m) { unlock(m) }", "choose(0)", "recv(m)"}));
  }

  std::string scopes(const Surroundings& site) {
    if (!site.tasks.empty() && draft_.chance(30)) {
      const std::string task = any_task(site);
      return fmt::format("cancel({}); {}", task, keep(site, fmt::format("catch join({})", task)));
    }
    Surroundings within = site;
    ++within.depth;
    nestings_ -= 2;
    return scope(within, 1);
  }

  std::string control(const Surroundings& site) {
    if (site.in_loop && draft_.chance(60))
      return fmt::format("if i == 0 {{ {} }}", draft_.one_of({"break", "continue"}));
    Surroundings looping = site;
    looping.in_loop = true;
    switch (draft_.below(site.in_loop ? 4 : 6)) {
      case 0: {
        const std::string taken = inner(site);
        return fmt::format("coin = choose(2); if coin {{ {} }} else {{ {} }}", taken, inner(site));
      }
      case 1:
        return fmt::format("if {} {{ return x }}", condition(site));
      case 2:
        --nestings_;
        return maybe_catch(site, function("helper", site) + "(x + 1)");
      case 3:
        return draft_.one_of({"yield()", "print(\"at\", x)"});
      case 4:
        return fmt::format("for i in 0..2 {{ {} }}", inner(looping));
      default:
        return fmt::format("i = 2; loop {{ i = i - 1; if i < 0 {{ break }}; {} }}", inner(looping));
    }
  }

  std::string roaming(const Surroundings& site) {
    const std::string resume = draft_.one_of({"resume", "wake"});
    if (!site.tasks.empty() && draft_.chance(30)) return fmt::format("{}({})", resume, any_task(site));
    if (draft_.chance(15)) return keep(site, draft_.one_of({"parallel_hash(x)", "parallel_hash(x * 700 + 41)"}));
    const int kind = draft_.below(5);
    if (kind == 0) return draft_.one_of({"priority(0)", "priority(2); yield()", "budget(0)", "budget(100)"});
    if (kind == 1) return fmt::format("me = self(); {}(me); suspend()", resume);
    const std::string roam = fmt::format("roam({})", draft_.below(4));
    if (kind > 2) return roam + "; " + keep(site, "domain()");
    return fmt::format("me = self(); scope {{ spawn {}(me); {}; suspend() }}", draft_.function("waker", resume + "(x)"),
                       roam);
  }

  std::string effects(const Surroundings& site) {
    if (site.handled && !draft_.chance(25)) return performance(site);
    if (draft_.chance(5)) return keep(site, "catch perform(\"unheard\", x)");
    return handler_block(site, &Mixture::performance);
  }

  std::string performance(const Surroundings& site) {
    const std::string action = effect_ == "ask"     ? fmt::format("perform(\"ask\", {})", payload())
                               : effect_ == "sleep" ? "sleep(1)"
                               : effect_ == "roam"  ? "roam(1)"
                                                    : effect_ + "()";
    return keep(site, (draft_.chance(40) ? "catch " : "") + action);
  }

  std::string handler_block(const Surroundings& site, Part body) {
    if (effect_.empty()) effect_ = draft_.one_of({"ask", "ask", "ask", "yield", "sleep", "roam", "suspend"});
    nestings_ -= 1;
    Surroundings within = site;
    ++within.depth;
    within.rescued = false;
    const std::string handler =
        draft_.chance(35) ? draft_.function("handler", "return x") : function("handler", within);
    within = site;
    within.handled = true;
    const std::string text = (this->*body)(within);
    return fmt::format("{}(\"{}\", {}) {{ {} }}", draft_.one_of({"handle", "handle", "serve"}), effect_, handler, text);
  }

  Draft& draft_;
  std::vector<Part> parts_;  ///< Those on objects come first.
  int object_parts_ = 0;
  int workers_ = 0;
  int longest_ = 0;   ///< Statements in a block.
  int nestings_ = 0;  ///< Blocks that may still be opened.
  bool uses_channel_ = false;
  bool uses_atomic_ = false;
  std::string effect_;
};

}  // namespace

std::string write_mixture(Draft& draft) { return Mixture(draft).write(); }

}  // namespace twinrun::generate
