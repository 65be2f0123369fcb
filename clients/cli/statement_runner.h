#pragma once

#include <grpcpp/client_context.h>

#include <string>

#include "clients/cli/connection.h"
#include "clients/cli/row_printer.h"
#include "optimizer/sql/parse/script.h"
#include "sextant/v1/query.pb.h"

namespace sextant::cli {

// Runs statements, and prints their rows and warnings. A failure is thrown.
class StatementRunner {
 public:
  using Summary = v1::ExecuteResponse::Summary;

  StatementRunner(Connection& connection, RowFormat format)
      : connection_(connection), format_(format) {}

  // SET and RESET only change the connection's settings, and are not sent to the server. Another
  // thread may cancel `call`.
  Summary run(const sql::StatementText& statement, grpc::ClientContext& call);
  Summary run_substrait(std::string plan, grpc::ClientContext& call);

  DialectId dialect() const { return connection_.settings().dialect; }

 private:
  Summary send(v1::ExecuteRequest request, grpc::ClientContext& call);

  Connection& connection_;
  RowFormat format_;
};

}  // namespace sextant::cli
