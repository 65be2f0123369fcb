#pragma once

#include <google/protobuf/message.h>

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "clients/proxy/network/options.h"

struct pg_conn;

namespace sextant::proxy {

// A failure of the Reader. Its message contains no value from a table, and no password.
class ReadError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The proxy's own session on PostgreSQL. It only reads, and never runs a client's statement.
class Reader {
 public:
  using Row = std::vector<std::optional<std::string>>;

  // All of these throw ReadError.
  explicit Reader(std::string dsn);

  UpstreamAddress address() const;
  bool is_connected() const;

  // Runs a query in a transaction of its own, so that no setting stays on a pooled connection.
  // Reconnects if the connection was lost.
  std::vector<Row> rows(const std::string& sql, const Row& parameters = {});

  // Runs a query that returns a protobuf message in JSON in each row.
  template <typename Message>
  std::vector<Message> messages(const std::string& sql, const Row& parameters = {}) {
    std::vector<Message> result;
    for (const Row& row : rows(sql, parameters)) read_json(*row.front(), result.emplace_back());
    return result;
  }

 private:
  void connect();
  std::vector<Row> execute(const std::string& sql, const Row& parameters = {});
  static void read_json(const std::string& text, google::protobuf::Message& message);

  std::string dsn_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
};

}  // namespace sextant::proxy
