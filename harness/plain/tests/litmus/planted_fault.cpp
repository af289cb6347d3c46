// Only the tests' copy of the library holds this.
#include <cstdlib>

#include "../../src/order/faults.hpp"

namespace twinrun::plain {

ModelFault planted_model_fault = [] {
  const char* number = std::getenv("TWINRUN_MODEL_FAULT");
  return number ? static_cast<ModelFault>(std::atoi(number)) : ModelFault::none;
}();

}  // namespace twinrun::plain
