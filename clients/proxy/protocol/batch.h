#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clients/proxy/protocol/backend.h"
#include "clients/proxy/protocol/frontend.h"

namespace sextant::proxy {

// A group of the proxy's own requests that go to PostgreSQL in one round trip, and the responses to
// them.
//
// The requests use the unnamed statement, which a connection pooler does not cache or need to know.
// That overwrites the client's own unnamed statement, which has to be parsed again before it is
// next used.
class Batch {
 public:
  // The statements run in a named portal, since the client may be in the middle of reading its
  // unnamed one.
  explicit Batch(std::string_view portal = "sextant:private") : portal_(portal) {}

  void run(std::string_view sql, std::span<const std::string> values = {});
  void parse(std::string_view sql, std::vector<frontend::TypeOid> types);
  void describe(std::string_view statement);
  void add(const std::string& message);
  void close_portal(std::string_view name);
  // Adds a Sync. The unnamed statement is closed first, so that no client can run what the proxy
  // left in it.
  void sync();

  // Ends the batch with a Flush, unless PostgreSQL will answer without one.
  std::string finish();

  // Records one whole response. After an error, PostgreSQL skips requests until it gets a Sync. If
  // the batch does not end with one, this returns a Sync for the caller to send.
  std::string_view note(char type, std::string_view message);

  size_t size() const { return requests_.size(); }
  size_t answered() const { return answered_; }  // the requests that have succeeded
  bool is_done() const { return status.has_value() || (error.empty() && answered_ == size()); }

  std::vector<std::string> row;  // the first row returned
  std::vector<frontend::TypeOid> parameter_types;
  std::optional<backend::ResultColumns> columns;  // none if the statement gives no rows
  std::string notices;                            // whole messages
  std::string error;                              // the first error, as a whole message
  std::optional<char> status;  // the transaction state, once a ReadyForQuery has come

 private:
  bool ends_with_ready() const;

  std::string_view portal_;
  std::string messages_;
  std::string requests_;  // the type byte of each request
  size_t answered_ = 0;
};

}  // namespace sextant::proxy
