#include <algorithm>
#include <utility>

#include <twinrun/seeded/lock_crowds.hpp>

namespace twinrun::detail {

void LockCrowds::add(ObjectIndex mutex, std::uint64_t site, TaskIndex task) {
  if (crowds_.size() <= mutex) crowds_.resize(mutex + 1);
  if (seats_.size() <= task) seats_.resize(task + 1);
  std::vector<Crowd>& crowds = crowds_[mutex];
  auto crowd = std::ranges::find(crowds, site, &Crowd::site);
  if (crowd == crowds.end()) crowd = crowds.insert(crowd, {site});
  seats_[task] = {mutex, static_cast<std::uint32_t>(crowd - crowds.begin()),
                  static_cast<std::uint32_t>(crowd->tasks.size())};
  crowd->tasks.push_back(task);
}

void LockCrowds::remove(TaskIndex task) {
  Seat& seat = seats_[task];
  std::vector<TaskIndex>& tasks = crowds_[std::exchange(seat.mutex, no_index)][seat.crowd].tasks;
  tasks[seat.place] = tasks.back();
  seats_[tasks.back()].place = seat.place;
  tasks.pop_back();
}

}  // namespace twinrun::detail
