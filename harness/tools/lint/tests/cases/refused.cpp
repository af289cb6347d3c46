// Compiles, unless MISUSE names one of the four uses.
#include <twinrun/channel.hpp>
#include <twinrun/global.hpp>
#include <twinrun/lazy.hpp>
#include <twinrun/scope.hpp>

enum Use { none, E3010_spawn, E3020_channel, E3031_global, E3031_lazy };
#ifndef MISUSE
#define MISUSE none
#endif

struct Base {
  unsigned flags : 3;
};
template <Use Here>
struct Message : Base {
  std::conditional_t<Here == MISUSE, int*, int> values[2];
};

twinrun::Global<Message<E3031_global>> global("global");
twinrun::Lazy<Message<E3031_lazy>> lazy([] { return Message<E3031_lazy>(); });

void use(twinrun::Scope& scope) {
  scope.spawn([](auto) {}, Message<E3010_spawn>());
  auto ends = twinrun::channel<Message<E3020_channel>>(1);
}
