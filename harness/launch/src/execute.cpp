#include <twinrun/launch/execute.hpp>
#include <twinrun/p1/runtime.hpp>
#include <twinrun/p2/runtime.hpp>

namespace twinrun::launch {

detail::Ending execute(Runtime runtime, const detail::Settings& settings, detail::FunctionRef<void()> body) {
  return runtime == Runtime::p1 ? p1::execute(settings, body) : p2::execute(settings, body);
}

}  // namespace twinrun::launch
