#include "clients/proxy/daemon/reader.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/util/json_util.h>
#include <libpq-fe.h>

#include <array>
#include <cstdlib>
#include <map>

#include "sextant/catalog_sql.h"

namespace sextant::proxy {
namespace {

using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

std::string on_one_line(std::string_view text) {
  return absl::StrJoin(absl::StrSplit(text, absl::ByAnyChar(" \t\n"), absl::SkipEmpty()), " ");
}

// Describes a failure. For a data exception (SQLSTATE class 22) it returns only the code, since the
// message would quote the value.
std::string cause_of(const PGresult* failed, const PGconn* connection) {
  const char* sqlstate = PQresultErrorField(failed, PG_DIAG_SQLSTATE);
  if (sqlstate == nullptr) return on_one_line(PQerrorMessage(connection));
  if (std::string_view(sqlstate).starts_with("22")) return absl::StrCat("SQLSTATE ", sqlstate);
  return on_one_line(PQresultErrorField(failed, PG_DIAG_MESSAGE_PRIMARY));
}

}  // namespace

Reader::Reader(std::string dsn) : dsn_(std::move(dsn)), connection_(nullptr, PQfinish) {
  // libpq's own error message is not used, since it would quote the DSN and any password in it.
  PQconninfoOption* options = PQconninfoParse(dsn_.c_str(), nullptr);
  if (options == nullptr)
    throw ReadError("--upstream takes a connection string, such as postgresql://reader@db/shop");
  PQconninfoFree(options);
  connect();
}

void Reader::connect() {
  // The DSN is passed as `dbname`. It overrides the parameters before it, but not the one after.
  const std::array<const char*, 5> names{"connect_timeout", "fallback_application_name", "dbname",
                                         "client_encoding", nullptr};
  const std::array<const char*, 5> values{"10", "sextant proxy", dsn_.c_str(), "UTF8", nullptr};
  connection_.reset(PQconnectdbParams(names.data(), values.data(), /*expand_dbname=*/1));
  if (!is_connected())
    throw ReadError("cannot connect to PostgreSQL: " +
                    on_one_line(PQerrorMessage(connection_.get())));
  PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
}

bool Reader::is_connected() const { return PQstatus(connection_.get()) == CONNECTION_OK; }

UpstreamAddress Reader::address() const {
  std::map<std::string, std::string> given;
  PQconninfoOption* options = PQconninfo(connection_.get());
  for (const PQconninfoOption* each = options; each->keyword != nullptr; ++each) {
    if (each->val != nullptr) given[each->keyword] = each->val;
  }
  PQconninfoFree(options);
  if (const char* home = std::getenv("HOME"); home != nullptr && given["sslrootcert"].empty())
    given["sslrootcert"] = absl::StrCat(home, "/.postgresql/root.crt");
  const std::string port = PQport(connection_.get());
  return {.host = PQhost(connection_.get()),
          .address = given["hostaddr"].empty() ? "" : PQhostaddr(connection_.get()),
          .port = port.empty() ? "5432" : port,
          .database = PQdb(connection_.get()),
          .ssl_mode = given["sslmode"],
          .root_certificates = given["sslrootcert"]};
}

std::vector<Reader::Row> Reader::rows(const std::string& sql, const Row& parameters) {
  // The time-outs keep the proxy from queueing behind a migration's lock, or holding one up for
  // long.
  const std::string opening = absl::StrCat(
      "BEGIN READ ONLY; SET LOCAL lock_timeout = '1s'; SET LOCAL statement_timeout = '20s';",
      "SET LOCAL standard_conforming_strings = on;", catalog_sql::kSettings);
  const auto send = [this](const char* text) { PQclear(PQexec(connection_.get(), text)); };
  send(opening.c_str());
  if (!is_connected()) {
    connect();
    send(opening.c_str());
  }
  const absl::Cleanup end = [&] { send("ROLLBACK"); };
  return execute(sql, parameters);
}

std::vector<Reader::Row> Reader::execute(const std::string& sql, const Row& parameters) {
  std::vector<const char*> values;
  for (const std::optional<std::string>& each : parameters)
    values.push_back(each ? each->c_str() : nullptr);
  const Result result(PQexecParams(connection_.get(), sql.c_str(), static_cast<int>(values.size()),
                                   nullptr, values.data(), nullptr, nullptr, 0),
                      PQclear);
  if (PQresultStatus(result.get()) != PGRES_TUPLES_OK)
    throw ReadError(cause_of(result.get(), connection_.get()));
  std::vector<Row> rows(PQntuples(result.get()), Row(PQnfields(result.get())));
  for (int row = 0; row < std::ssize(rows); ++row) {
    for (int column = 0; column < std::ssize(rows[row]); ++column) {
      if (PQgetisnull(result.get(), row, column) == 0)
        rows[row][column] = PQgetvalue(result.get(), row, column);
    }
  }
  return rows;
}

void Reader::read_json(const std::string& text, google::protobuf::Message& message) {
  if (!google::protobuf::util::JsonStringToMessage(text, &message).ok())
    throw ReadError(absl::StrCat("the catalog has an unreadable ", message.GetTypeName()));
}

}  // namespace sextant::proxy
