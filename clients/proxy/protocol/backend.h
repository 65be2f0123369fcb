#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "clients/proxy/protocol/frontend.h"

// The messages that PostgreSQL sends. Each read_ function takes a message's body, and throws
// FatalError if the body is malformed.

namespace sextant::proxy::backend {

inline constexpr char kAuthentication = 'R';
inline constexpr char kBindComplete = '2';
inline constexpr char kCancelKey = 'K';
inline constexpr char kCloseComplete = '3';
inline constexpr char kCommandComplete = 'C';
inline constexpr char kCopyIn = 'G';
inline constexpr char kDataRow = 'D';
inline constexpr char kEmptyQuery = 'I';
inline constexpr char kError = 'E';
inline constexpr char kNoData = 'n';
inline constexpr char kNotice = 'N';
inline constexpr char kNotification = 'A';
inline constexpr char kParameterDescription = 't';
inline constexpr char kParameterStatus = 'S';
inline constexpr char kParseComplete = '1';
inline constexpr char kPortalSuspended = 's';
inline constexpr char kReady = 'Z';
inline constexpr char kRowDescription = 'T';

// Transaction states in a ReadyForQuery.
inline constexpr char kIdle = 'I';
inline constexpr char kInBlock = 'T';

// Whether `response` is the last message that a successful request of type `request` gets.
bool completes(char response, char request);

std::string write_error(std::string_view severity, std::string_view sqlstate,
                        std::string_view message);

struct ErrorFields {
  bool is_fatal = false;
  std::string_view sqlstate;
  std::string_view message;

  // Whether the error comes from a cancel, a time-out or a conflict with another session. Such an
  // error could hit any form of the query, so it goes to the client.
  bool is_interruption() const;
};
ErrorFields read_error(std::string_view body);
// Rebuilds an ErrorResponse from its body, without the field that points to a position in the
// query's text.
std::string without_position(std::string_view body);

// A NULL is read as empty.
std::vector<std::string> read_row(std::string_view body);

std::vector<frontend::TypeOid> read_parameter_types(std::string_view body);

struct ResultColumn {
  std::string name;
  uint32_t table = 0;
  uint16_t attribute = 0;
  frontend::TypeOid type = 0;
  uint16_t size = 0;
  uint32_t modifier = 0;
};
using ResultColumns = std::vector<ResultColumn>;
ResultColumns read_columns(std::string_view body);
std::string write_columns(const ResultColumns& columns, const frontend::Formats& formats);

}  // namespace sextant::proxy::backend
