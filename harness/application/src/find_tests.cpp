#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/replays.hpp>
#include <twinrun/application/tests.hpp>
#include <twinrun/storage/failure_files.hpp>

namespace twinrun::application {
namespace {

class TestFinder {
 public:
  explicit TestFinder(const Context& context) : context_(context) {}

  void add_program(const Input& input, const std::vector<std::string>& arguments) {
    add(TestProgram(input.path, arguments, context_), input.name, true);
    has_named_programs_ = true;
    if (std::ranges::none_of(programs_.back()->list().cases, &reports::ProgramCase::selected)) {
      throw InputError(input.path.string() + " has no TWINRUN_TEST to run: each is disabled or filtered out");
    }
  }

  void add_named_replay(const Input& input) {
    const storage::Replay replay = read_replay(input.path);
    const storage::SavedTest& test = *replay.test;
    const auto has_it = [&](const auto& program) { return program->is_program_of(test); };
    if (std::ranges::none_of(programs_, has_it)) {
      if (has_named_programs_) programs_.front()->require_test_of(test, input.path);
      add(TestProgram::for_replay(test, input.path, {}, context_), test.program.filename(), false);
    }
    for (const auto& program : programs_) {
      if (!has_it(program)) continue;
      program->require_test_of(test, input.path);
      keep(*program, {input, replay});
    }
  }

  /// Programs may share a folder, so a replay there may well be another's. One for the same test fits all the same.
  void add_replays_beside_sources() {
    if (!has_named_programs_) return;
    for (const auto& program : programs_) {
      for (const std::filesystem::path file : program->list().kept) {
        storage::Replay replay = read_replay(file);
        if (!replay.test) continue;
        if (replay.test->name == reports::whole_program_case && !program->is_program_of(*replay.test)) continue;
        if (program->is_program_of(*replay.test)) program->require_test_of(*replay.test, file);
        keep(*program, {{file, name_of(file), true}, std::move(replay)});
      }
    }
  }

  std::vector<ProgramTest> tests() && { return std::move(tests_); }

 private:
  void add(TestProgram opened, const std::string& name, bool is_searched) {
    const auto& program = programs_.emplace_back(std::make_shared<const TestProgram>(std::move(opened)));
    for (const reports::ProgramCase& one : program->list().cases) {
      if (one.selected || !is_searched)
        tests_.push_back({program, one.name, storage::full_name(name, one.name), {}, is_searched});
    }
  }

  void keep(const TestProgram& program, KeptFailure kept) {
    const auto test = std::ranges::find_if(tests_, [&](const ProgramTest& one) {
      return one.program.get() == &program && one.own_name == kept.replay.test->name;
    });
    if (test == tests_.end() || !kept_files_.emplace(&program, std::filesystem::canonical(kept.input.path)).second)
      return;
    // Two folders may hold files of one name, and two programs may share a file.
    if (const unsigned bearers = ++kept_names_[kept.input.name]; bearers > 1) {
      kept.input.name += "." + std::to_string(bearers);
    }
    test->kept.push_back(std::move(kept));
  }

  const Context& context_;
  bool has_named_programs_ = false;
  std::vector<std::shared_ptr<const TestProgram>> programs_;
  std::vector<ProgramTest> tests_;
  std::set<std::pair<const TestProgram*, std::filesystem::path>> kept_files_;
  std::map<std::string, unsigned> kept_names_;
};

}  // namespace

bool is_of_a_test(const Input& input) { return input.is_program || (input.is_replay && read_replay(input.path).test); }

std::vector<ProgramTest> find_tests(const std::vector<Input>& inputs, const Context& context,
                                    const std::vector<std::string>& arguments) {
  TestFinder finder(context);
  for (const Input& input : inputs) {
    if (input.is_program) finder.add_program(input, arguments);
  }
  for (const Input& input : inputs) {
    if (!input.is_program) finder.add_named_replay(input);
  }
  finder.add_replays_beside_sources();
  return std::move(finder).tests();
}

}  // namespace twinrun::application
