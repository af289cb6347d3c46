// Ordinary uses of spdlog. They are the same whether it is compiled from its headers or linked as libspdlog.so.
#include <spdlog/async.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "cases.hpp"

namespace {

using namespace std::chrono_literals;

struct Written {
  std::vector<std::string> lines;
  int flushes = 0;
};

template <class Mutex = std::mutex>
class KeepingSink final : public spdlog::sinks::base_sink<Mutex> {
 public:
  explicit KeepingSink(Written& written) : written_(written) {}

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    this->formatter_->format(message, line);
    written_.lines.emplace_back(line.data(), line.size());
  }
  void flush_() override { ++written_.flushes; }

  Written& written_;
};

void log_from_two_threads(spdlog::logger& logger) {
  const auto log = [&](int thread) {
    for (int line = 0; line < 2; ++line) logger.info("line {} of thread {}", line, thread);
  };
  const std::jthread first(log, 1), second(log, 2);
}

void async() {
  // The registry is a global of the library's. It would throw if it still knew the name from an earlier execution.
  assert(!spdlog::get("async") && !spdlog::thread_pool());
  Written written;
  spdlog::init_thread_pool(2, 2);
  log_from_two_threads(*spdlog::create_async<KeepingSink<>>("async", written));
  spdlog::get("async")->flush();
  spdlog::shutdown();
  assert(written.lines.size() == 4 && written.flushes == 1);
}

void overrun() {
  Written written;
  spdlog::init_thread_pool(1, 1);
  log_from_two_threads(*spdlog::create_async_nb<KeepingSink<>>("overrun", written));
  const std::size_t lost = spdlog::thread_pool()->overrun_counter();
  spdlog::shutdown();
  assert(written.lines.size() + lost == 4);
}

/// The pool has its default size, and is left for the library's static destructors to stop.
void console() { log_from_two_threads(*spdlog::stdout_color_mt<spdlog::async_factory>("console")); }

void periodic_flush() {
  Written written;
  spdlog::flush_every(1s);
  log_from_two_threads(*spdlog::create<KeepingSink<>>("periodic", written));
  std::this_thread::sleep_for(2500ms);
  spdlog::shutdown();
  assert(written.lines.size() == 4 && written.flushes == 2);
}

void sink_with_no_lock() {
  Written written;
  log_from_two_threads(*spdlog::create<KeepingSink<spdlog::details::null_mutex>>("unlocked", written));
}

}  // namespace

int main(int, char** words) {
  return run_case(words[1], {{"async", async},
                             {"overrun", overrun},
                             {"console", console},
                             {"periodic_flush", periodic_flush},
                             {"sink_with_no_lock", sink_with_no_lock}});
}
