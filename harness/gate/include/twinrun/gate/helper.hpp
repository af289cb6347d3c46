// What the gate asks of twinrun-internals, the helper that holds internals mode and the mutants:
//
//   twinrun-internals list
//       A line for each built-in case and each planted fault: `case NAME`, `mutant NAME`.
//   twinrun-internals internals [CASE|FILE.twin]... [--seed N] [--runs N] [--mutant NAME] --json
//       A std::vector<reports::InternalsResult>.
//   twinrun-internals mutants [NAME]... [--seed N] --json
//       A reports::MutantsResult. The name `baseline` runs with no fault switched on.
//
// The gate runs one name in each process, so that the work spreads over cores and shards.
#pragma once
