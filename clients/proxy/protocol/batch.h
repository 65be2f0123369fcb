#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clients/proxy/protocol/backend.h"
#include "clients/proxy/protocol/frontend.h"

namespace sextant::proxy {

// Requests of the proxy's own that go to PostgreSQL in one round trip, and what it answers.
//
// They use the unnamed statement, which a pooler neither caches nor has to know. So the client's
// own unnamed statement is lost, and has to be parsed again before it is used.
class Batch {
 public:
  // The client may be in the middle of reading its unnamed portal, so the statements get another.
  explicit Batch(std::string_view portal = "sextant:private") : portal_(portal) {}

  void run(std::string_view sql, std::span<const std::string> values = {});
  void parse(std::string_view sql, std::vector<frontend::TypeOid> types);
  void describe(std::string_view statement);
  void add(const std::string& message);
  void close_portal(std::string_view name);
  // It first closes the unnamed statement, so that no client can run what was left there.
  void sync();

  // Ends the batch with a Flush, unless PostgreSQL will answer without one.
  std::string finish();

  // Takes a whole response. Gives a Sync to send, if PostgreSQL skips requests until it gets one.
  std::string_view note(char type, std::string_view message);

  size_t size() const { return requests_.size(); }
  size_t answered() const { return answered_; }  // without an error
  bool is_done() const { return status.has_value() || (error.empty() && answered_ == size()); }

  std::vector<std::string> row;  // the first
  std::vector<frontend::TypeOid> parameter_types;
  std::optional<backend::ResultColumns> columns;  // none if the statement gives no rows
  std::string notices;                            // whole messages
  std::string error;                              // the first, as a whole message
  std::optional<char> status;                     // of the transaction, after a ReadyForQuery

 private:
  bool ends_with_ready() const;

  std::string_view portal_;
  std::string messages_;
  std::string requests_;  // their types
  size_t answered_ = 0;
};

}  // namespace sextant::proxy
