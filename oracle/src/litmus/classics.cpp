// The litmus tests that the literature names, and variants of them.
#include <twinrun/oracle/litmus.hpp>

namespace twinrun::oracle {

std::vector<NamedLitmus> named_litmus_tests() {
  static constexpr struct {
    const char* name;
    const char* text;
  } classics[] = {
      {"SB", "store x 1 relaxed; load y relaxed | store y 1 relaxed; load x relaxed"},
      {"SB+release+acquire", "store x 1 release; load y acquire | store y 1 release; load x acquire"},
      {"SB+seq_cst", "store x 1 seq_cst; load y seq_cst | store y 1 seq_cst; load x seq_cst"},
      {"SB+one-acquire", "store x 1 seq_cst; load y seq_cst | store y 1 seq_cst; load x acquire"},
      {"SB+fences",
       "store x 1 relaxed; fence seq_cst; load y relaxed | store y 1 relaxed; fence seq_cst; load x relaxed"},
      {"SB+acq_rel-fences",
       "store x 1 relaxed; fence acq_rel; load y relaxed | store y 1 relaxed; fence acq_rel; load x relaxed"},
      {"SB+fence+seq_cst", "store x 1 relaxed; fence seq_cst; load y relaxed | store y 1 seq_cst; load x seq_cst"},
      {"SB+exchanges", "exchange x 1 acq_rel; load y acquire | exchange y 1 acq_rel; load x acquire"},
      {"SB+own-reads",
       "store x 1 release; load x seq_cst; load y seq_cst | store y 1 release; load y seq_cst; load x seq_cst"},
      {"SB+failed-cas", "store x 1 seq_cst; cas y 5 6 seq_cst relaxed | store y 1 seq_cst; load x seq_cst"},
      {"SB+failed-seq_cst-cas", "store x 1 seq_cst; cas y 5 6 seq_cst seq_cst | store y 1 seq_cst; load x seq_cst"},
      {"MP", "store x 1 relaxed; store y 1 relaxed | load y relaxed; load x relaxed"},
      {"MP+release+acquire", "store x 1 relaxed; store y 1 release | load y acquire; load x relaxed"},
      {"MP+release", "store x 1 relaxed; store y 1 release | load y relaxed; load x relaxed"},
      {"MP+acquire", "store x 1 relaxed; store y 1 relaxed | load y acquire; load x relaxed"},
      {"MP+fences",
       "store x 1 relaxed; fence release; store y 1 relaxed | load y relaxed; fence acquire; load x relaxed"},
      {"MP+swapped-fences",
       "store x 1 relaxed; fence acquire; store y 1 relaxed | load y relaxed; fence release; load x relaxed"},
      {"MP+fence+acquire", "store x 1 relaxed; fence release; store y 1 relaxed | load y acquire; load x relaxed"},
      {"MP+release+fence", "store x 1 relaxed; store y 1 release | load y relaxed; fence acquire; load x relaxed"},
      {"MP+failed-cas", "store x 1 relaxed; store y 1 release | cas y 0 2 acquire relaxed; load x relaxed"},
      {"MP+failed-acquire-cas", "store x 1 relaxed; store y 1 release | cas y 0 2 acquire acquire; load x relaxed"},
      {"LB", "load x relaxed; store y 1 relaxed | load y relaxed; store x 1 relaxed"},
      {"LB+release+acquire", "load x acquire; store y 1 release | load y acquire; store x 1 release"},
      {"IRIW",
       "store x 1 relaxed | store y 1 relaxed | load x relaxed; load y relaxed | load y relaxed; load x relaxed"},
      {"IRIW+release+acquire",
       "store x 1 release | store y 1 release | load x acquire; load y acquire | load y acquire; load x acquire"},
      {"IRIW+seq_cst",
       "store x 1 seq_cst | store y 1 seq_cst | load x seq_cst; load y seq_cst | load y seq_cst; load x seq_cst"},
      {"IRIW+seq_cst-loads",
       "store x 1 release | store y 1 release | load x seq_cst; load y seq_cst | load y seq_cst; load x seq_cst"},
      {"IRIW+fences",
       "store x 1 relaxed | "
       "store y 1 relaxed | "
       "load x relaxed; fence seq_cst; load y relaxed | "
       "load y relaxed; fence seq_cst; load x relaxed"},
      {"IRIW+acq_rel-fences",
       "store x 1 relaxed | "
       "store y 1 relaxed | "
       "load x relaxed; fence acq_rel; load y relaxed | "
       "load y relaxed; fence acq_rel; load x relaxed"},
      {"IRIW+acquire+seq_cst",
       "store x 1 seq_cst | store y 1 seq_cst | load x acquire; load y seq_cst | load y acquire; load x seq_cst"},
      {"2+2W", "store x 1 relaxed; store y 2 relaxed | store y 1 relaxed; store x 2 relaxed"},
      {"2+2W+release", "store x 1 release; store y 2 release | store y 1 release; store x 2 release"},
      {"2+2W+seq_cst", "store x 1 seq_cst; store y 2 seq_cst | store y 1 seq_cst; store x 2 seq_cst"},
      {"2+2W+fences",
       "store x 1 relaxed; fence seq_cst; store y 2 relaxed | "
       "store y 1 relaxed; fence seq_cst; store x 2 relaxed"},
      {"CoRR", "store x 1 relaxed | load x relaxed; load x relaxed"},
      {"CoRR+two-writers",
       "store x 1 relaxed | store x 2 relaxed | load x relaxed; load x relaxed | load x relaxed; load x relaxed"},
      {"CoWW", "store x 1 relaxed; store x 2 relaxed | load x relaxed"},
      {"CoWR", "store x 1 relaxed; load x relaxed | store x 2 relaxed"},
      {"CoRW", "load x relaxed; store x 1 relaxed | store x 2 relaxed"},
      {"WRC", "store x 1 relaxed | load x relaxed; store y 1 relaxed | load y relaxed; load x relaxed"},
      {"WRC+release+acquire", "store x 1 relaxed | load x relaxed; store y 1 release | load y acquire; load x relaxed"},
      {"RWC+release+acquire", "store x 1 release | load x acquire; load y acquire | store y 1 release; load x acquire"},
      {"RWC+seq_cst", "store x 1 seq_cst | load x seq_cst; load y seq_cst | store y 1 seq_cst; load x seq_cst"},
      {"RWC+fences",
       "store x 1 relaxed | "
       "load x relaxed; fence seq_cst; load y relaxed | "
       "store y 1 relaxed; fence seq_cst; load x relaxed"},
      {"RWC+acquire+seq_cst", "store x 1 seq_cst | load x acquire; load y seq_cst | store y 1 seq_cst; load x seq_cst"},
      {"W+RWC",
       "store x 1 relaxed; store z 1 release | "
       "load z acquire; fence seq_cst; load y relaxed | "
       "store y 1 relaxed; fence seq_cst; load x relaxed"},
      {"R+release+acquire", "store x 1 release; store y 1 release | store y 2 release; load x acquire"},
      {"R+seq_cst", "store x 1 seq_cst; store y 1 seq_cst | store y 2 seq_cst; load x seq_cst"},
      {"R+fences",
       "store x 1 relaxed; fence seq_cst; store y 1 relaxed | store y 2 relaxed; fence seq_cst; load x relaxed"},
      {"S", "store x 2 relaxed; store y 1 relaxed | load y relaxed; store x 1 relaxed"},
      {"S+release+acquire", "store x 2 relaxed; store y 1 release | load y acquire; store x 1 relaxed"},
      {"Z6.U",
       "store x 1 seq_cst; store y 1 release | "
       "fetch_add y 1 seq_cst; load y relaxed | "
       "store y 3 seq_cst; load x seq_cst"},
      {"Z6.U+seq_cst",
       "store x 1 seq_cst; store y 1 seq_cst | "
       "fetch_add y 1 seq_cst; load y relaxed | "
       "store y 3 seq_cst; load x seq_cst"},
      {"strongly-before",
       "store x 1 seq_cst; store y 1 release | "
       "load y acquire; load z seq_cst | "
       "store z 1 seq_cst; load x seq_cst"},
      {"strongly-before+one-location",
       "store x 1 seq_cst; store x 2 release | "
       "load x acquire; load y seq_cst | "
       "store y 1 seq_cst; load x seq_cst"},
      {"sequence+update",
       "store x 1 relaxed; store y 1 release | fetch_add y 10 relaxed | load y acquire; load x relaxed"},
      {"sequence+two-updates",
       "store x 1 relaxed; store y 1 release | "
       "fetch_add y 10 relaxed | "
       "cas y 11 2 relaxed relaxed | "
       "load y acquire; load x relaxed"},
      {"sequence+fence",
       "store x 1 relaxed; fence release; store y 1 relaxed | "
       "fetch_add y 10 relaxed | "
       "load y acquire; load x relaxed"},
      {"sequence+own-store",
       "store x 1 relaxed; store y 1 release; store y 2 relaxed | load y acquire; load x relaxed"},
      {"sequence+other-store",
       "store x 1 relaxed; store y 1 release | "
       "load y relaxed; store y 2 relaxed | "
       "load y acquire; load x relaxed"},
      {"two-additions", "fetch_add x 1 relaxed | fetch_add x 1 relaxed"},
      {"two-cas", "cas x 0 1 relaxed relaxed | cas x 0 2 relaxed relaxed"},
      {"data", "write a 1; store x 1 relaxed | load x relaxed; if 1 read a"},
      {"data+release+acquire", "write a 1; store x 1 release | load x acquire; if 1 read a"},
      {"data+fences", "write a 1; fence release; store x 1 relaxed | load x relaxed; fence acquire; if 1 read a"},
      {"data+late-fence", "write a 1; store x 1 release | load x relaxed; if 1 read a; fence acquire"},
      {"data+late-write", "store x 1 seq_cst; write a 1 | load x seq_cst; if 1 read a"},
      {"data+no-guard", "write a 1; store x 1 release | load x acquire; read a"},
      {"data+only-reads", "read a; store x 1 relaxed | load x relaxed; read a"},
      {"data+update", "write a 1; store x 1 release | fetch_add x 10 relaxed | load x acquire; if 11 write a 2"},
      {"data+own-store", "write a 1; store x 1 release; store x 2 relaxed | load x acquire; if 2 read a"},
      {"Dekker+seq_cst",
       "store x 1 seq_cst; load y seq_cst; if 0 write a 1 | store y 1 seq_cst; load x seq_cst; if 0 write a 2"},
      {"Dekker+release+acquire",
       "store x 1 release; load y acquire; if 0 write a 1 | store y 1 release; load x acquire; if 0 write a 2"},
  };
  std::vector<NamedLitmus> tests;
  for (const auto& [name, text] : classics) tests.push_back({name, parse_litmus(text)});
  return tests;
}

}  // namespace twinrun::oracle
