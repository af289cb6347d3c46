// The lint must find nothing here. flagged.cpp has the twins.
#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <variant>

#include <twinrun/twinrun.hpp>

using namespace twinrun;

class HidesValues {
  std::vector<std::pair<int, std::unique_ptr<HidesValues>>> values_;
};
class Vouched {
  int* value_ = nullptr;
};
struct VouchedShared {
  int value;
};
template <>
struct twinrun::TrustedSend<Vouched> : std::true_type {};
namespace twinrun {
template <>
struct TrustedShared<VouchedShared> : std::true_type {};
}  // namespace twinrun

struct Guarded {
  const int limit = 1;
  Mutex<std::vector<int>> items;
  Condvar changed;
};

void captures(const char* text, std::span<const int> view, std::shared_ptr<Mutex<int>> shared, void (*function)()) {
  int count = 0;
  const std::vector<int> items;
  Guarded guarded;
  Vouched vouched;
  VouchedShared vouched_shared{};
  auto [sender, receiver] = channel<HidesValues>(1);
  auto helper = [&guarded] { guarded.changed.notify_all(); };
  scope([&](Scope& s) {
    s.spawn([count]() mutable { ++count; });
    s.spawn([&] { print(items.size()); });
    s.spawn([text, view, shared, function, vouched, &vouched_shared] {});
    s.spawn({.name = "named"}, [&] { helper(); });
    s.spawn([&] { sender.close(); });
    s.spawn([&] { s.spawn([] {}); });
    s.spawn([owned = std::make_unique<int>()] {});
    s.spawn([](HidesValues, Vouched) {}, HidesValues(), vouched);
    s.spawn([&count] {});  // twinrun: allow E3010
  });
}

void indirect_captures(Scope& s, Guarded& guarded, std::variant<int, std::string> variant) {
  auto& [limit, items, changed] = guarded;
  s.spawn([&] { changed.notify_all(); });
  s.spawn([variant] {});
  s.spawn(std::bind_front([](int) {}, 1));
  s.spawn(std::bind_front([](int, int) {}, 1, 2));
  s.spawn(std::bind<void>([](int) {}, 1));
  const std::function<void()> erased = [&guarded] {};
  s.spawn(erased);
}

void owners_of_locks(Scope& s, std::vector<Mutex<int>>& accounts, std::unique_ptr<Guarded>& guarded) {
  s.spawn([&accounts, &guarded] {});
}

struct Session : std::enable_shared_from_this<Session> {
  void start(Scope& s) {
    s.spawn([self = shared_from_this()] {});
  }
  Atomic<int> hits;
};

class Monitor {
  void start(Scope& s) {
    s.spawn([this] { count_.fetch_add(1); });
  }
  Atomic<int> count_;
};

void lifetimes(const std::string& outside) {
  scope([&](Scope& s) {
    auto& made = s.make<Atomic<int>>();
    const std::string text = "text";
    const std::string_view view = outside;
    const int number = 1;
    auto [sender, receiver] = channel<int>(1);
    s.spawn([&] { made.store(1); });
    s.spawn([text, view, number, sender] {});
    s.spawn([](Atomic<int>&, std::string, std::string_view) {}, std::ref(made), text, view);
    s.spawn([&text] {}).join();
    s.spawn([] {
      const int own = 0;
      [&own] {}();
    });
    scope([&](Scope& inner) { inner.spawn([&text] {}); });
  });
}

void indirect_lifetimes(Scope& s, const std::vector<std::string>& names, const std::map<int, int>& table) {
  for (const auto& name : names) s.spawn([&name] {});
  for (const auto& [key, value] : table) s.spawn([&key] {});
  const std::span<const std::string> view = names;
  for (const auto& name : view) s.spawn([&name] {});
  const auto& head = view.front();
  s.spawn([&head, text = names[0].c_str()] {});
  const std::vector<std::string> own = names;
  for (const auto& name : own) s.spawn([name, first = own[0], size = own.size()] {});
  const std::vector<const char*> literals = {"a"};
  s.spawn([](const char*) {}, literals[0]);
  const auto helper = [&names] {};
  s.spawn([helper] {});
}

constexpr int limit = 3;
const char* const names[] = {"a", "b"};
static const std::map<int, int> table;
Global<std::map<int, int>> cache("cache");
Lazy<std::string> greeting([] { return "hello"; });
TaskLocal<int> scratch;
std::atomic<int> hits;
int next_id() {
  static Atomic<int> id;
  return id.fetch_add(1);
}

const std::shared_ptr<const int> shared_limit;
const int* const limit_address = &limit;
template <class T>
T& instance() {
  static T one;
  return one;
}
const int first_id = instance<Atomic<int>>().load();

int twice(int value) { return value *= 2; }

void purity(std::vector<int>& items) {
  int scale = 2;
  (void)parallel::map(items, [&](auto item) { return std::sqrt(items[item] * scale + items.at(0)); });
  (void)parallel::map(items, [&](int) { return parallel::reduce(items, 0, std::plus()); });
  (void)parallel::map(items, twice);
  (void)parallel::fold(
      items, std::vector<int>(),
      [](std::vector<int> kept, int item) {
        for (int copy = 0; copy < item; ++copy) kept.push_back(item);
        return kept;
      },
      [](std::vector<int> left, std::vector<int> right) {
        left.insert(left.end(), right.begin(), right.end());
        return left;
      });
}

void indirect_purity(std::vector<int>& items, std::map<int, int>& table) {
  (void)parallel::reduce(items | std::views::transform([&](int item) { return table.at(item); }), 0);
  (void)parallel::map(items, [&](int item) {
    std::vector<int> own = items;
    for (int& each : own) each += item;
    for (auto [key, value] : table) own.emplace_back(++value);
    std::ranges::fill(own, items[0]);
    std::sort(own.begin(), own.end());
    return std::make_tuple(items[0], std::ranges::count(items, item));
  });
}
