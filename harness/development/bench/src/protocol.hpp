// What every benchmark program says to the driver. See docs/benchmarks.md.
#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>

namespace bench {

using Count = std::uint64_t;

template <class T>
using Named = std::map<std::string, T>;

struct WorkDone {
  Count operations = 0;
  Count checksum = 0;
  Named<Count> readings{};  ///< What else the workload measured.
};

using Workload = WorkDone (*)(Count size);

/// The command line, after the program: `[SUBJECT] WORKLOAD WORKERS SIZE`.
struct BenchRequest {
  std::string subject;
  std::string workload;
  unsigned workers = 1;
  Count size = 0;
};

template <class T>
const T& find(const Named<T>& choices, const std::string& name) {
  if (const auto found = choices.find(name); found != choices.end()) return found->second;
  std::string message = "'" + name + "' is none of:";
  for (const auto& choice : choices) message += " " + choice.first;
  throw std::invalid_argument(message);
}

/// Prints the operations, the nanoseconds, the checksum and each reading as NAME=VALUE.
template <class F>
void measure(F perform) {
  const auto start = std::chrono::steady_clock::now();
  const WorkDone work = perform();
  const std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - start;
  std::cout << work.operations << ' ' << elapsed.count() << ' ' << work.checksum;
  for (const auto& [name, value] : work.readings) std::cout << ' ' << name << '=' << value;
  std::cout << '\n';
}

/// The whole of a `main`.
inline int serve(int count, char** words, void (*answer)(const BenchRequest&)) {
  try {
    if (count != 4 && count != 5) throw std::invalid_argument("the arguments are [SUBJECT] WORKLOAD WORKERS SIZE");
    answer({.subject = count == 5 ? words[1] : "",
            .workload = words[count - 3],
            .workers = static_cast<unsigned>(std::stoul(words[count - 2])),
            .size = std::stoull(words[count - 1])});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << words[0] << ": " << error.what() << '\n';
    return 2;
  }
}

}  // namespace bench
