#include <ostream>

#include <twinrun/error.hpp>

namespace twinrun {
namespace {

class ErrorCategory final : public std::error_category {
 public:
  const char* name() const noexcept override { return "twinrun"; }

  std::string message(int value) const override {
    switch (static_cast<Error>(value)) {
      case Error::cancelled:
        return "cancelled";
      case Error::timed_out:
        return "timed out";
      case Error::closed:
        return "closed";
      case Error::empty:
        return "empty";
      case Error::full:
        return "full";
    }
    return "unknown error";
  }
};

}  // namespace

std::error_code make_error_code(Error error) {
  static const ErrorCategory category;
  return {static_cast<int>(error), category};
}

std::ostream& operator<<(std::ostream& out, Error error) { return out << make_error_code(error).message(); }

}  // namespace twinrun
