#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The messages that a client sends. Each read_ function takes a message's body, and throws
// FatalError if the body is malformed. The string views in its result point into the body.

namespace sextant::proxy::frontend {

inline constexpr char kBind = 'B';
inline constexpr char kClose = 'C';
inline constexpr char kCopyData = 'd';
inline constexpr char kCopyDone = 'c';
inline constexpr char kCopyFail = 'f';
inline constexpr char kDescribe = 'D';
inline constexpr char kExecute = 'E';
inline constexpr char kFlush = 'H';
inline constexpr char kFunctionCall = 'F';
inline constexpr char kParse = 'P';
inline constexpr char kPassword = 'p';
inline constexpr char kQuery = 'Q';
inline constexpr char kSync = 'S';
inline constexpr char kTerminate = 'X';

// A connection's first packet begins with one of these, or with the protocol's version.
inline constexpr uint32_t kCancelRequest = 80877102;
inline constexpr uint32_t kTlsRequest = 80877103;
inline constexpr uint32_t kGssRequest = 80877104;

// Reads the parameters of a startup message. `body` is the part after the protocol's version.
std::map<std::string, std::string> read_startup(std::string_view body);

std::string_view read_query(std::string_view body);

using TypeOid = uint32_t;

struct Parse {
  std::string_view statement;
  std::string_view text;
  std::vector<TypeOid> types;  // PostgreSQL infers a parameter's type if its entry is 0 or missing
};
Parse read_parse(std::string_view body);
std::string write(const Parse& parse);

// The format codes of a list of values: 0 for text, 1 for binary. With no codes all values are
// text, and a single code applies to all values.
struct Formats {
  std::vector<uint16_t> codes;

  uint16_t of(size_t position) const {
    if (codes.size() == 1) return codes.front();
    return position < codes.size() ? codes[position] : 0;
  }
};

struct Bind {
  std::string_view portal;
  std::string_view statement;
  Formats value_formats;
  std::vector<std::optional<std::string_view>> values;
  Formats result_formats;
};
Bind read_bind(std::string_view body);
std::string write(const Bind& bind);

// What a Describe or a Close is about.
struct Subject {
  static constexpr char kStatement = 'S';
  static constexpr char kPortal = 'P';

  char kind = kStatement;
  std::string_view name;

  bool operator==(const Subject&) const = default;
};
Subject read_subject(std::string_view body);
std::string write(char type, const Subject& subject);

struct Execute {
  std::string_view portal;
  uint32_t most_rows = 0;  // 0 means all
};
Execute read_execute(std::string_view body);
std::string write(const Execute& execute);

}  // namespace sextant::proxy::frontend
