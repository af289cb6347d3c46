// What is Send is settled at compile time. harness/tools/lint/tests checks the messages of what must not compile.
#include <any>
#include <array>
#include <chrono>
#include <deque>
#include <map>
#include <mutex>
#include <queue>
#include <string>
#include <unordered_set>
#include <variant>
#include <vector>

#include <twinrun/twinrun.hpp>

namespace send_test {

using std::reference_wrapper, std::shared_ptr, std::unique_ptr, std::vector;
using namespace twinrun;

template <class... T>
constexpr bool all_send = (Send<T> && ...);
template <class... T>
constexpr bool none_send = (!Send<T> && ...);

// Each shape is Send if `T` is.
template <class T>
struct Plain {
  int before;
  T value;
  std::string after;
};
template <class T>
struct Derived : Plain<T> {
  int more;
};
template <class T>
struct WithArrays {
  char name[100];
  T values[2][3];
};
template <class T>
struct WithBitFields {
  unsigned low : 3;
  bool flag : 1;
  T value;
};
template <class T>
struct WithUnion {
  union {
    int whole;
    float real;
  };
  T value;
};
template <class T>
struct Tree {
  vector<Tree> children;
  unique_ptr<Tree> next;
  shared_ptr<const Tree> other;
  Sender<Tree> reply;
  T value;
};
template <class T>
struct WithoutDefaults {
  reference_wrapper<const int> first;
  Mutex<int> second;
  const T value;
};
template <class T>
class Box {
  T value_;
};

template <class T, template <class...> class... Shape>
constexpr bool decides = ((Send<Shape<T>> == Send<T> && Send<Plain<Shape<T>>> == Send<T>) && ...);
template <class T>
constexpr bool decides_every_shape =
    decides<T, Plain, Derived, WithArrays, WithBitFields, WithUnion, Tree, WithoutDefaults, Box, vector, std::deque,
            std::queue, std::optional, std::tuple, unique_ptr, Result, Mutex, RwLock>;
static_assert(decides_every_shape<int> && decides_every_shape<int*>);
static_assert(decides<std::variant<int, int*>, Plain> && decides<std::expected<int, int*>, Plain>);
static_assert(decides<std::variant<int, std::string>, Plain> && decides<std::any, Plain>);

constexpr auto captureless = [] {};
static_assert(all_send<int, double, Error, std::byte, std::nullptr_t, std::string, std::string_view, const char*,
                       std::span<const int>, vector<int>::const_iterator, std::map<int, std::string>, vector<bool>,
                       std::unordered_set<int>, std::array<int, 5000>, std::pair<int, std::string>, Result<>,
                       unique_ptr<int[]>, std::chrono::seconds, std::chrono::steady_clock::time_point, std::error_code,
                       std::exception_ptr, TaskPanic, void (*)(int*), std::monostate, decltype(captureless)>);
static_assert(all_send<Sender<int>, Receiver<int>, Task<int>, TaskHandle, Waker, Atomic<int>, std::atomic<int>>);
static_assert(none_send<int*, const int*, char*, void*, Mutex<int>*, std::span<int>, std::span<int, 2>,
                        std::span<int* const>, vector<int>::iterator, std::map<int, int*>, std::array<int*, 2>,
                        std::tuple<int&>, Mutex<int>::Guard, RwLock<int>::ReadGuard, std::unique_lock<std::mutex>>);

int somewhere = 0;
template <class Reference>
struct Refers {
  int before;
  Reference value;
};
struct RefersByDefault {
  int& value = somewhere;
};
static_assert(none_send<Refers<int&>, Refers<const int&>, Refers<std::string&>, Refers<const std::string&>,
                        RefersByDefault, Plain<Refers<int&>>>);

struct Guarded {
  Mutex<vector<int>> items;
  Condvar changed;
  std::array<Atomic<int>, 2> counts;
  Sender<int> events;
};
struct HalfGuarded {
  Mutex<int> guarded;
  int bare;
};
class Monitor {
  Mutex<int> value_;
};

template <class... T>
constexpr bool all_shared = (all_send<shared_ptr<T>, std::weak_ptr<T>, reference_wrapper<T>, std::span<T>> && ...);
template <class... T>
constexpr bool none_shared = (none_send<shared_ptr<T>, std::weak_ptr<T>, reference_wrapper<T>, std::span<T>> && ...);
static_assert(
    all_shared<const int, const vector<int>, Mutex<int>, RwLock<int>, Semaphore, Condvar, Atomic<int>, RawMutex,
               RawRwLock, std::atomic<int>, Scope, TaskLocal<int>, Receiver<int>, Guarded, Monitor>);
static_assert(none_shared<int, std::string, vector<int>, Plain<int>, const Plain<int*>, Box<int>, HalfGuarded,
                          Mutex<int*>, std::array<int, 2>>);

struct Session : std::enable_shared_from_this<Session> {
  Mutex<int> balance;
};
struct Shape {
  virtual ~Shape() = default;
  virtual void grow() = 0;
};
static_assert(all_shared<vector<Mutex<int>>, unique_ptr<Guarded>, shared_ptr<Monitor>, Session>);
static_assert(none_shared<vector<Sender<int>>, vector<HalfGuarded>, unique_ptr<int>, shared_ptr<const int>>);
static_assert(Send<unique_ptr<Shape>> && !Shared<unique_ptr<Shape>>);

// What hides its fields is left to the lint.
class Private {
  [[maybe_unused]] int* value_;
};
struct Incomplete;
static_assert(all_send<Private, std::function<void(int*)>, unique_ptr<Incomplete>>);

struct Vouched {
  int* value;
};
struct VouchedShared {
  int value;
};
struct Pinned {};

}  // namespace send_test

template <>
struct twinrun::TrustedSend<send_test::Vouched> : std::true_type {};
template <>
struct twinrun::TrustedShared<send_test::VouchedShared> : std::true_type {};
template <>
struct twinrun::NeverSend<send_test::Pinned> : std::true_type {};

namespace send_test {
static_assert(all_send<Vouched, Plain<Vouched>, vector<Vouched>> && none_shared<Vouched>);
static_assert(all_shared<VouchedShared>);
static_assert(none_send<Pinned, Plain<Pinned>>);
}  // namespace send_test
