// Compiled apart, so that only a program that can take the command's requests has the mark.
#include <twinrun/detail/test_framework.hpp>
#include <twinrun/reports/cases.hpp>

namespace twinrun::detail {

void mark_as_test_program() {
  // Volatile, or an optimiser would drop it.
  [[maybe_unused]] static const char* volatile mark = nullptr;
  mark = TWINRUN_TEST_PROGRAM_MARK TWINRUN_RELEASE "\n";
}

}  // namespace twinrun::detail
