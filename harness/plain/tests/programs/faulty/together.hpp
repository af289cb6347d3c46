#pragma once

#include <thread>

/// Refers to any callable through one type, so that std::thread is instantiated once and the programs compile quickly.
class Body {
 public:
  template <class Function>
  explicit Body(Function& function)
      : function_(&function), call_([](void* erased) { (*static_cast<Function*>(erased))(); }) {}
  void operator()() const { call_(function_); }

 private:
  void* function_;
  void (*call_)(void*);
};

/// Runs each function on a thread of its own, and waits for them all.
template <class... Functions>
void together(Functions... functions) {
  std::thread threads[] = {std::thread(Body(functions))...};
  for (std::thread& thread : threads) thread.join();
}
