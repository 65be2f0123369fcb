#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "clients/proxy/protocol/frontend.h"

// The messages that PostgreSQL sends. Each reader takes a body, and throws FatalError if that is
// malformed.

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

// The states of a transaction that a ReadyForQuery tells.
inline constexpr char kIdle = 'I';
inline constexpr char kInBlock = 'T';

// Whether `response` is the last that a request of this type gets, if it does not fail.
bool completes(char response, char request);

std::string write_error(std::string_view severity, std::string_view sqlstate,
                        std::string_view message);

struct ErrorFields {
  bool is_fatal = false;
  std::string_view sqlstate;
  std::string_view message;

  // It comes from a cancel, a time-out or a conflict with another session, so it would befall any
  // form of a query, and the client has to deal with it.
  bool is_interruption() const;
};
ErrorFields read_error(std::string_view body);
// The whole message, without the place in the query's text that it points to.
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
