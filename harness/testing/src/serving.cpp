#include "serving.hpp"

#include <cstdlib>
#include <exception>
#include <optional>
#include <string>

#include <twinrun/platform/process.hpp>

#include "platform/channel_file.hpp"
#include "platform/last_acts.hpp"
#include "stored.hpp"

namespace twinrun::detail {
namespace {

constinit int command_channel = -1;

std::optional<reports::CaseRequest> read_request() try {
  command_channel = take_channel("TWINRUN_CHANNEL");
  if (command_channel < 0) return std::nullopt;
  return request_in(first_line_of(command_channel));
} catch (const std::exception& error) {
  write_error(std::string("twinrun: cannot take the command's request: ") + error.what() + "\n");
  std::_Exit(EXIT_FAILURE);
}

void send_to_command(std::string_view text) {
  if (command_channel >= 0 && is_first_process()) write_all(command_channel, text);
}

}  // namespace

const reports::CaseRequest* command_request() {
  static const std::optional<reports::CaseRequest> request = read_request();
  return request ? &*request : nullptr;
}

void answer(const reports::CaseList& list) { send_to_command("\nanswer " + as_json(list) + "\n"); }
void answer(const reports::CaseResult& result) { send_to_command("\nanswer " + as_json(result) + "\n"); }
void answer_with_exit(int status) { send_to_command("\nexit " + std::to_string(status) + "\n"); }

void show_progress() { send_to_command(" "); }

void answer_with_crash(const search::TokenHeader& header, const search::Schedule& schedule) {
  if (command_channel < 0 || !is_first_process()) return;
  BufferedWriter writer(command_channel);
  writer.append("\ncrash ");
  search::write_token(header, schedule, [&](std::string_view piece) { writer.append(piece); });
  writer.append("\n");
  writer.flush();
}

}  // namespace twinrun::detail
