// twinrun._core, which twinrun/_core.pyi describes. Results cross as JSON, and paths as bytes.
#include <pthread.h>
#include <pybind11/functional.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <system_error>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/inputs.hpp>
#include <twinrun/application/replays.hpp>
#include <twinrun/application/test_program.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/reports/formats.hpp>
#include <twinrun/reports/json.hpp>
#include <twinrun/reports/terminal.hpp>
#include <twinrun/storage/files.hpp>
#include <twinrun/storage/report_folder.hpp>
#include <twinrun/workers/pool.hpp>

#include "work.hpp"

namespace twinrun::python {
namespace {

namespace py = pybind11;
using std::string;

/// By keyword, such as `max_steps`.
using LimitValues = std::map<string, std::uint64_t>;

oracle::Limits limits_from(const LimitValues& values) {
  oracle::Limits limits;
  for (const oracle::LimitDescription& description : oracle::limit_descriptions()) {
    string keyword(description.flag.substr(2));
    std::ranges::replace(keyword, '-', '_');
    if (values.contains(keyword)) limits.*description.limit = values.at(keyword);
  }
  return limits;
}

template <class Result>
Result read(const string& json) {
  auto result = reports::from_json<Result>(json);
  if (!result) throw application::InputError("this is no result of twinrun's: " + result.error());
  return std::move(*result);
}

string render(const string& kind, const string& form, const string& json) {
  if (kind == "outcomes") return reports::to_text(read<reports::OutcomesResult>(json));
  if (kind == "check") return reports::to_text(read<reports::ChecksResult>(json));
  if (kind == "explore") return reports::to_text(read<reports::ExploreResult>(json));
  if (kind == "replay") return reports::to_text(read<reports::ReplayResult>(json));
  if (kind == "fuzz") return reports::to_text(read<reports::FuzzResult>(json));
  if (kind == "gate") {
    const auto report = read<reports::Report>(json);
    if (form == "json") return reports::write_report(report);
    return form == "html" ? reports::to_html(report) : reports::to_text(report);
  }
  const auto failure = read<reports::Failure>(json);
  if (form == "svg") return reports::to_svg(failure);
  if (form == "perfetto") return reports::to_perfetto(failure.execution);
  return form == "html" ? reports::to_html(failure) : reports::to_text(failure);
}

std::pair<string, string> parse(const string& text, const string& file, const LimitValues& limits) {
  const oracle::Scenario scenario = oracle::parse(text, file, limits_from(limits));
  return {scenario.source, oracle::print(scenario)};
}

string make_replay(const string& source, const string& file, const string& json) {
  const auto execution = read<trace::Execution>(json);
  return exploring::to_json(exploring::make_replay({.file = file, .source = source}, execution.events,
                                                   execution.outcome.verdict, execution.message));
}

string add_fuzzing(const std::vector<string>& parts) {
  reports::FuzzResult total;
  for (const string& part : parts) total.add(read<reports::FuzzResult>(part));
  std::ranges::sort(total.failures, {}, &reports::Failure::scenario);
  return reports::to_json(total);
}

/// Reads each too, so that a mistake in one is known before any work is handed out.
py::list find_inputs(const std::vector<string>& paths, const string& out, const LimitValues& values) {
  std::vector<application::Input> inputs;
  {
    const py::gil_scoped_release release;
    const oracle::Limits limits = limits_from(values);
    inputs = application::find_inputs({paths.begin(), paths.end()}, out);
    for (const application::Input& input : inputs) {
      if (input.is_program) {
        application::require_test_program(input.path);
      } else if (input.is_replay) {
        exploring::load_replay(input.path);
      } else {
        oracle::load(input.path, limits);
      }
    }
  }
  py::list files;
  for (const application::Input& input : inputs) files.append(py::bytes(input.path.native()));
  return files;
}

application::ProgramOptions program_options_from(const py::dict& given) {
  const auto value = [&]<class T>(const char* keyword, T usual) {
    return given.contains(keyword) ? given[keyword].cast<T>() : usual;
  };
  return {.no_races = value("no_races", false),
          .memory_model = value("memory_model", string()),
          .suppressions = value("suppressions", string()),
          .step_limit = value("step_limit", std::uint64_t{0}),
          .racing_timers = value("racing_timers", false)};
}

Work make_work(Listener listener, const string& command, const string& out, const LimitValues& limits,
               std::optional<unsigned> jobs, double hang_after, const py::dict& programs) {
  return {{.installation = {command},
           .limits = limits_from(limits),
           .replay_folder = out,
           .jobs = jobs.value_or(workers::available_cores()),
           .patience = workers::Seconds(hang_after),
           .programs = program_options_from(programs)},
          std::move(listener)};
}

void become_engine() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Workers call back into Python, which must therefore be told of each fork. `Work` makes them all, and holds the GIL.
  if (const int error = pthread_atfork(PyOS_BeforeFork, PyOS_AfterFork_Parent, PyOS_AfterFork_Child)) {
    throw std::system_error(error, std::generic_category(), "cannot start the engine");
  }
}

/// A message may hold a path, which need not be UTF-8.
py::str decoded(const string& text) { return py::bytes(text).attr("decode")("utf-8", "surrogateescape"); }

/// The engine does not import the package, so every error is one class here. twinrun/errors.py tells them apart.
py::tuple arguments_of(const std::exception_ptr& thrown) try {
  std::rethrow_exception(thrown);
} catch (const oracle::ScenarioError& error) {
  return py::make_tuple("scenario", decoded(error.what()), decoded(error.file), error.line, error.column,
                        decoded(error.message));
} catch (const oracle::LimitExceeded& error) {
  return py::make_tuple("limit", decoded(error.what()));
} catch (const application::Undecided& error) {
  return py::make_tuple("limit", decoded(error.what()));
} catch (const exploring::ReplayError& error) {
  return py::make_tuple("replay", decoded(error.what()));
} catch (const application::InputError& error) {
  return py::make_tuple("input", decoded(error.what()));
} catch (const application::Interrupted& interrupted) {
  return py::make_tuple("harness", "the engine was sent signal " + std::to_string(interrupted.signal));
} catch (const std::runtime_error& error) {
  return py::make_tuple("harness", decoded(error.what()));
}

/// Python does not say when an object goes, so the folder is claimed and released by calls.
struct HeldFolder {
  std::optional<storage::ReportFolder> folder;
};

void define(py::module_& module) {
  static const py::handle refusal = py::exception<std::runtime_error>(module, "Refusal").release();
  // NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is pybind11's.
  py::register_local_exception_translator(
      [](std::exception_ptr thrown) { PyErr_SetObject(refusal.ptr(), arguments_of(thrown).ptr()); });

  module.attr("version") = string(storage::release());
  module.attr("default_file_size") = oracle::Limits().file_size;

  const py::call_guard<py::gil_scoped_release> unlocked;
  module.def("parse", parse, unlocked);
  module.def("render", render, unlocked);
  module.def("make_replay", make_replay, unlocked);
  module.def("add_fuzzing", add_fuzzing, unlocked);
  module.def("find_inputs", find_inputs);
  module.def("is_executable", [](const string& path) { return application::is_executable(path); }, unlocked);
  module.def(
      "check_replay", [](const string& text, const string& file) { exploring::parse_replay(text, file); }, unlocked);
  module.def("check_replay_file", [](const string& path) { exploring::load_replay(path); }, unlocked);
  module.def("write_file", [](const string& path, const string& text) { storage::write_file(path, text); }, unlocked);
  module.def(
      "load_baseline", [](const string& path) { return reports::to_json(storage::load_baseline(path)); }, unlocked);
  module.def("become_engine", become_engine);

  py::class_<HeldFolder>(module, "ReportFolder")
      .def(py::init<>())
      .def(
          "claim", [](HeldFolder& held, const string& path) { held.folder.emplace(path); }, unlocked)
      .def("release", [](HeldFolder& held) { held.folder.reset(); });

  py::class_<Work>(module, "Work")
      .def(py::init(&make_work))
      .def("run", &Work::run)
      .def("outcomes", &Work::outcomes)
      .def("outcomes_of_program", &Work::outcomes_of_program)
      .def("check", &Work::check)
      .def("explore", &Work::explore)
      .def("explore_program", &Work::explore_program)
      .def("replay", &Work::replay);
}

}  // namespace
}  // namespace twinrun::python

PYBIND11_MODULE(_core, module) { twinrun::python::define(module); }
