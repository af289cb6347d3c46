#include <twinrun/application/installation.hpp>

namespace twinrun::application {

Installation Installation::of_this_process() { return {std::filesystem::read_symlink("/proc/self/exe")}; }

}  // namespace twinrun::application
