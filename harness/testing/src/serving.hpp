// The program's side of `twinrun gate`, `explore` and `replay`. Nothing in it depends on a test framework.
//
// The command runs only a file that holds the mark of its own release (mark.cpp). It starts the program once for each
// request, so a crash costs one case. TWINRUN_CHANNEL is then the number of an open file, whose first line is a
// reports::CaseRequest in JSON. The program appends to that file:
//
//   a space               at any time, to show that it makes progress
//   `answer JSON`         on a line of its own: a CaseList if the request names no case, and otherwise a CaseResult
//   `exit STATUS`         on a line of its own, before `crash`, if the test called `exit`
//   `crash TOKEN`         on a line of its own, as it dies in the middle of a run
//
// Each case in the list says which arguments and variables lead the program to it, and the command passes those along
// with a request for that case. The seed, the runtime and the patience come as TWINRUN_SEED, TWINRUN_RUNTIME and
// TWINRUN_HANG_AFTER, just as a person would give them. The program saves no file, and what it prints is shown only if
// it ends badly. A case passes only if the answer says so and the program then exits with 0.
//
// A request for a search is for one leg of it. The command may ask for a leg that the search does not have, and the
// answer to that has no runs.
#pragma once

#include <twinrun/reports/cases.hpp>
#include <twinrun/search/token.hpp>

namespace twinrun::detail {

/// Null unless the command started this very process.
const reports::CaseRequest* command_request();

void answer(const reports::CaseList& list);
void answer(const reports::CaseResult& result);
void answer_with_exit(int status);

// These two are safe in a signal handler, and do nothing if there is no request.
void show_progress();
void answer_with_crash(const search::TokenHeader& header, const search::Schedule& schedule);

}  // namespace twinrun::detail
