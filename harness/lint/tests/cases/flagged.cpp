// The lint must give just the codes that end these lines. clean.cpp has the twins.
#include <cstdio>
#include <map>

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
    s.spawn([&] { ++count; });                   // E3010
    s.spawn([&items] { items.clear(); });        // E3010
    s.spawn([pointer] {});                       // E3010
    s.spawn([=] { view[0] = 1; });               // E3010
    s.spawn({.name = "named"}, [shared] {});     // E3010
    s.spawn([deep] {});                          // E3010
    s.spawn([tuple] {});                         // E3010
    s.spawn([pinned] {});                        // E3010
    s.spawn([helper] {});                        // E3010
    s.spawn([guard = mutex.lock()] {});          // E3010
    s.spawn([](HidesPointer) {}, HidesPointer());  // E3010
    auto named = [&count](auto) { ++count; };    // E3010
    s.spawn(named, 1);
  });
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
    s.spawn([&] { count.store(1); });                         // E3011
    s.spawn([&text] {});                                      // E3011
    s.spawn([&] { sender.close(); });                         // E3011
    s.spawn([&alias] {});                                     // E3011
    s.spawn([&renamed = count] {});                           // E3011
    s.spawn([wrapped = std::ref(count)] {});                  // E3011
    s.spawn([](Atomic<int>&) {}, std::ref(count));            // E3011
    s.spawn([](std::string_view) {}, std::string_view(text));  // E3011
    s.spawn([](std::span<const int>) {}, std::span(items));   // E3011
    for (const int item : items) s.spawn([&] { print(item); });  // E3011
  });
}

void helper_of_a_body(Scope& s, const int parameter) {
  s.spawn([&parameter] {});  // E3011
}

const auto ends = channel<HidesPointer>(1);  // E3020
Global<HidesPointer> global("global");       // E3031

int counter;                         // E3030
static std::map<int, int> cache;     // E3030
thread_local int scratch;            // E3030
struct Registry {
  static inline int entries[4];  // E3030
};
int next_id() {
  static int id = 0;  // E3030
  return ++id;
}

int counting(int value) { return value + ++counter; }  // E3040

void impurity(const std::vector<int>& items, int* pointer, Atomic<int>& atomic) {
  int total = 0;
  std::vector<std::pair<int, int>> seen;
  (void)parallel::map(items, [&](int item) { return total += item; });            // E3040
  (void)parallel::map(items, [&](auto item) { return seen[item].first++; });      // E3040
  (void)parallel::map(items, [=](int item) { return *pointer = item; });          // E3040
  (void)parallel::map(items, [&](int item) { return atomic.fetch_add(item); });   // E3040
  (void)parallel::map(items, [](int item) { return std::printf("%d", item); });   // E3040
  (void)parallel::map(items, counting);
  (void)parallel::reduce(items, 0, [&](int a, int b) {
    seen.emplace_back(a, b);  // E3040
    std::swap(total, a);      // E3040
    print(a);                 // E3040
    return a + b;
  });
  (void)parallel::fold(items, 0, [&](int sum, int) { return sum + --total; }, std::plus());  // E3040
}
