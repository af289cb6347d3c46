#include <algorithm>

#include <twinrun/platform/cpus.hpp>
#include <twinrun/workers/pool.hpp>

#include "signals.hpp"
#include "worker.hpp"

namespace twinrun::workers {

Pool::Pool(unsigned width) : width_(std::max(width, 1U)), signals_(std::make_unique<Signals>()) {}
Pool::~Pool() = default;

void Pool::add(Assignment job, OnEnd on_end) { queue_.push_back({std::move(job), std::move(on_end)}); }

void Pool::run(const std::function<void()>& on_tick) {
  while (interruption_ == 0 && !is_stopped_ && !(queue_.empty() && running_.empty())) {
    start_queued();
    if (on_tick) on_tick();
    // Ctrl-C reaches the workers too. It is taken before any of them is collected, so it is not mistaken for a kill.
    interruption_ = signals_->wait(watch_interval);
    if (interruption_ == 0) collect_ended();
  }
  running_.clear();
  queue_.clear();
}

void Pool::start_queued() {
  for (; !queue_.empty() && running_.size() < width_; queue_.pop_front()) {
    running_.push_back({std::make_unique<Worker>(queue_.front().job, *signals_), std::move(queue_.front().on_end)});
  }
}

void Pool::collect_ended() {
  running_.remove_if([](Running& running) {
    std::optional<Ended> ended = running.worker->poll();
    if (ended) running.on_end(std::move(*ended));
    return ended.has_value();
  });
}

Ended run_command(ChildProgram command, Seconds patience, Heartbeat& heartbeat) {
  Ended result{.how = Ended::How::killed, .cause = "was interrupted"};
  Pool pool(1);
  pool.add({std::move(command), patience}, [&](Ended ended) { result = std::move(ended); });
  pool.run([&] { heartbeat.beat(); });
  return result;
}

unsigned available_cores() { return detail::usable_cpus(); }

}  // namespace twinrun::workers
