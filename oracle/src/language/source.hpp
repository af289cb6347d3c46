// A scenario's text: cleaning it, and pointing into it.
#pragma once

#include <string>
#include <string_view>

#include <twinrun/oracle/language.hpp>

namespace twinrun::oracle {

/// Sets `scenario.source` to the text without its byte-order mark and with LF line ends. Refuses all but UTF-8.
void set_source(Scenario& scenario, std::string_view text);

[[noreturn]] void refuse(const Scenario& scenario, Position position, std::string message);

inline bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

}  // namespace twinrun::oracle
