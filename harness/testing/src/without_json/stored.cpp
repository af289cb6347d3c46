#include "../stored.hpp"

#include <stdexcept>

namespace twinrun::detail {
namespace {

[[noreturn]] void refuse_without_json() {
  throw std::invalid_argument(
      "replay files, TWINRUN_OUT and the gate need nlohmann_json, which was not found when this twinrun was built");
}

}  // namespace

SavedRun saved_run_in(std::string_view /*text*/, const std::string& /*file*/) { refuse_without_json(); }
reports::CaseRequest request_in(std::string_view /*json*/) { refuse_without_json(); }
std::string as_json(const reports::CaseList& /*list*/) { refuse_without_json(); }
std::string as_json(const reports::CaseResult& /*result*/) { refuse_without_json(); }
void begin_test_report(const std::string& /*folder*/) { refuse_without_json(); }
void add_to_test_report(const TestBody& /*body*/, reports::CaseResult& /*result*/, bool /*is_last*/) {
  refuse_without_json();
}

}  // namespace twinrun::detail
