#include "clients/cli/statement_runner.h"

#include <absl/strings/match.h>

#include <iostream>

#include "clients/cli/terminal.h"
#include "exec/storage/formats/ipc.h"
#include "optimizer/sql/parse/parse.h"
#include "sextant/v1/query.grpc.pb.h"

namespace sextant::cli {

StatementRunner::Summary StatementRunner::run(const sql::StatementText& statement,
                                              grpc::ClientContext& call) {
  if (absl::StartsWithIgnoreCase(statement.text, "set") ||
      absl::StartsWithIgnoreCase(statement.text, "reset")) {
    const sql::ParsedStatement parsed(statement.text, statement.start, dialect());
    if (const sql::Set* set = parsed.as_set()) {
      try {
        connection_.set(set->name, set->value);
      } catch (const Error& error) {
        throw Error(error.code(), error.what(), statement.start);
      }
      Summary summary;
      summary.set_command("SET");
      return summary;
    }
  }
  v1::ExecuteRequest request;
  request.set_sql(statement.text);
  request.mutable_start()->set_line(statement.start.line);
  request.mutable_start()->set_column(statement.start.column);
  return send(std::move(request), call);
}

StatementRunner::Summary StatementRunner::run_substrait(std::string plan,
                                                        grpc::ClientContext& call) {
  v1::ExecuteRequest request;
  request.set_substrait(std::move(plan));
  return send(std::move(request), call);
}

StatementRunner::Summary StatementRunner::send(v1::ExecuteRequest request,
                                               grpc::ClientContext& call) {
  connection_.add_settings(*request.mutable_settings());
  const auto stub = v1::Query::NewStub(connection_.channel());
  const auto responses = stub->Execute(&call, request);
  const bool shows_plan =
      format_ == RowFormat::Table && absl::StartsWithIgnoreCase(request.sql(), "explain");
  const RowFormat format = shows_plan ? RowFormat::Plan : format_;
  std::unique_ptr<RowPrinter> printer;
  Summary summary;
  for (v1::ExecuteResponse response; responses->Read(&response);) {
    if (response.has_summary()) summary = response.summary();
    if (response.arrow().empty()) continue;
    IpcReader reader(std::move(*response.mutable_arrow()));
    if (!printer) printer = make_row_printer(format, reader.columns(), std::cout);
    while (const Batch* batch = reader.next()) printer->print(*batch);
    flush_results();
  }
  connection_.check(responses->Finish());
  if (printer) printer->finish();
  flush_results();
  for (const std::string& warning : summary.warnings()) print_warning(warning);
  return summary;
}

}  // namespace sextant::cli
