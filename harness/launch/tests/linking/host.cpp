// Usage: host local|global PLUGIN...
#include <dlfcn.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <span>
#include <string_view>
#include <vector>

namespace {

void require(bool holds, const char* otherwise) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", otherwise);
  std::exit(1);
}

bool use(void* plugin) { return reinterpret_cast<bool (*)()>(dlsym(plugin, "plugin_works"))(); }

}  // namespace

int main(int count, char** words) {
  const int visibility = std::string_view(words[1]) == "global" ? RTLD_GLOBAL : RTLD_LOCAL;
  std::vector<void*> plugins;
  for (const char* path : std::span(words, count).subspan(2)) {
    void* plugin = dlopen(path, RTLD_NOW | visibility);
    require(plugin != nullptr, dlerror());
    require(use(plugin), "a plugin failed alone");
    plugins.push_back(plugin);
  }

  std::vector<std::future<bool>> uses;
  for (void* plugin : plugins) uses.push_back(std::async(std::launch::async, use, plugin));
  require(std::ranges::all_of(uses, &std::future<bool>::get), "a plugin failed beside another");

  std::ranges::for_each(plugins, dlclose);
  struct sigaction on_fault{};
  sigaction(SIGSEGV, nullptr, &on_fault);
  Dl_info module{};
  require(dladdr(reinterpret_cast<void*>(on_fault.sa_sigaction), &module) != 0, "the fault handler was unloaded");
}
