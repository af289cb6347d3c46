// The lint must give just the codes that end these lines. clean.cpp has the twins.
#include <algorithm>
#include <cstdio>
#include <map>
#include <ranges>
#include <variant>

#include <twinrun/twinrun.hpp>

using namespace twinrun;

class HidesPointer {
  int* value_ = nullptr;
};
class HidesDeeply : std::vector<std::pair<int, std::optional<HidesPointer>>> {};
struct Pinned {};
template <>
struct twinrun::NeverSend<Pinned> : std::true_type {};

void captures(int* pointer, std::span<int> view, std::shared_ptr<int> shared, HidesDeeply deep, Pinned pinned) {
  int count = 0;
  std::vector<int> items;
  std::tuple<int, HidesPointer> tuple;
  Mutex<int> mutex;
  auto helper = [&count] { ++count; };
  scope([&](Scope& s) {
    s.spawn([&] { ++count; });                     // E3010
    s.spawn([&items] { items.clear(); });          // E3010
    s.spawn([pointer] {});                         // E3010
    s.spawn([=] { view[0] = 1; });                 // E3010
    s.spawn({.name = "named"}, [shared] {});       // E3010
    s.spawn([deep] {});                            // E3010
    s.spawn([tuple] {});                           // E3010
    s.spawn([pinned] {});                          // E3010
    s.spawn([helper] {});                          // E3010
    s.spawn([guard = mutex.lock()] {});            // E3010
    s.spawn([](HidesPointer) {}, HidesPointer());  // E3010
    auto named = [&count](auto) { ++count; };      // E3010
    s.spawn(named, 1);
  });
}

template <class F>
void launch(Scope& s, F body) {
  s.spawn(std::move(body));
}

void indirect_captures(Scope& s, std::pair<int, int>& pair, std::variant<int, HidesPointer> variant) {
  auto& [first, second] = pair;
  s.spawn([&] { ++first; });                        // E3010
  s.spawn([variant] {});                            // E3010
  s.spawn([&] { [&] { ++pair.first; }(); });        // E3010
  s.spawn(std::bind_front([](int*) {}, &first));    // E3010
  s.spawn(std::function<void()>([&pair] {}));       // E3010
  const std::function<void()> erased = [&pair] {};  // E3010
  s.spawn(erased);
  launch(s, [&pair] {});  // E3010
}

void bound_arguments(Scope& s, int* pointer) {
  s.spawn(std::bind_front([](int, int*) {}, 1, pointer));  // E3010
  s.spawn(std::bind_front([pointer](int) {}, 1));          // E3010
  s.spawn(std::bind<void>([](int*) {}, pointer));          // E3010
}

struct Harmless {};
class HidesInSecondBase : Harmless, HidesPointer {};

void second_base(Scope& s, HidesInSecondBase value) {
  s.spawn([](HidesInSecondBase) {}, value);  // E3010
}

void mutable_owners(Scope& s, std::vector<Task<int>>& tasks, std::shared_ptr<const int>& settings) {
  s.spawn([&tasks] {});     // E3010
  s.spawn([&settings] {});  // E3010
}

class Unguarded {
  void start(Scope& s) {
    s.spawn([this] { ++count_; });  // E3010
  }
  int count_ = 0;
};

void lifetimes() {
  scope([](Scope& s) {
    Atomic<int> count;
    const std::string text = "text";
    const std::vector<int> items;
    auto [sender, receiver] = channel<int>(1);
    auto& alias = count;
    s.spawn([&] { count.store(1); });                            // E3011
    s.spawn([&text] {});                                         // E3011
    s.spawn([&] { sender.close(); });                            // E3011
    s.spawn([&alias] {});                                        // E3011
    s.spawn([&renamed = count] {});                              // E3011
    s.spawn([wrapped = std::ref(count)] {});                     // E3011
    s.spawn([](Atomic<int>&) {}, std::ref(count));               // E3011
    s.spawn([](std::string_view) {}, std::string_view(text));    // E3011
    s.spawn([](std::span<const int>) {}, std::span(items));      // E3011
    for (const int item : items) s.spawn([&] { print(item); });  // E3011
  });
}

void indirect_lifetimes(Scope& s) {
  const std::vector<std::string> names;
  const std::map<int, int> table;
  for (const auto& name : names) s.spawn([&name] {});                        // E3011
  for (const auto& [key, value] : table) s.spawn([&key] {});                 // E3011
  for (const auto& name : std::vector<std::string>(2)) s.spawn([&name] {});  // E3011
  const auto& head = names.front();
  s.spawn([&head] {});  // E3011
  const std::string& extended = std::string("text");
  s.spawn([&extended] {});                     // E3011
  s.spawn([text = names[0].c_str()] {});       // E3011
  const std::string_view captured = names[0];  // E3011
  s.spawn([captured] {});
  const std::string_view passed = names[0];  // E3011
  s.spawn([](std::string_view) {}, passed);
  const auto helper = [&names] {};  // E3011
  s.spawn([helper] {});
  Scope& same = s;
  same.spawn([&names] {});  // E3011
}

void helper_of_a_body(Scope& s, const int parameter) {
  s.spawn([&parameter] {});  // E3011
}

const auto ends = channel<HidesPointer>(1);  // E3020
Global<HidesPointer> global("global");       // E3031

int counter;                      // E3030
static std::map<int, int> cache;  // E3030
thread_local int scratch;         // E3030
struct Registry {
  static inline int entries[4];  // E3030
};
int next_id() {
  static int id = 0;  // E3030
  return ++id;
}

const std::shared_ptr<int> shared_counter;  // E3030
int* const counter_address = &counter;      // E3030
template <class T>
T& instance() {
  static T one;  // E3030
  return one;
}
const int copy_of_instance = instance<int>();

int counting(int value) { return value + ++counter; }  // E3040

void impurity(const std::vector<int>& items, int* pointer, Atomic<int>& atomic) {
  int total = 0;
  std::vector<std::pair<int, int>> seen;
  (void)parallel::map(items, [&](int item) { return total += item; });           // E3040
  (void)parallel::map(items, [&](auto item) { return seen[item].first++; });     // E3040
  (void)parallel::map(items, [=](int item) { return *pointer = item; });         // E3040
  (void)parallel::map(items, [&](int item) { return atomic.fetch_add(item); });  // E3040
  (void)parallel::map(items, [](int item) { return std::printf("%d", item); });  // E3040
  (void)parallel::map(items, counting);
  (void)parallel::reduce(items, 0, [&](int a, int b) {
    seen.emplace_back(a, b);  // E3040
    std::swap(total, a);      // E3040
    print(a);                 // E3040
    return a + b;
  });
  (void)parallel::fold(items, 0, [&](int sum, int) { return sum + --total; }, std::plus());  // E3040
}

void indirect_impurity(std::vector<int>& items, std::map<int, int>& memo) {
  (void)parallel::map(items, [&](int item) { return memo[item]; });                                      // E3040
  (void)parallel::reduce(items | std::views::transform([&](int item) { return items[0] += item; }), 0);  // E3040
  (void)parallel::map(items, [&](int item) {
    int& alias = items[0];
    alias = item;                                  // E3040
    for (auto& [key, value] : memo) value = item;  // E3040
    std::sort(items.begin(), items.end());         // E3040
    std::ranges::reverse(items);                   // E3040
    return item;
  });
}
