// Describes an engine and a table to the server at the given address, and plans a query. It then
// reports made-up row counts, as an engine would after running the plan, and plans again.

#include <sextant/client.h>

#include <cstdlib>
#include <iostream>

namespace {

namespace v1 = sextant::v1;

template <typename Response>
Response checked(absl::StatusOr<Response> response) {
  if (response.ok()) return *std::move(response);
  std::cerr << response.status() << '\n';
  std::quick_exit(EXIT_FAILURE);
}

void describe(const sextant::Client& client) {
  v1::Profile profile;
  profile.set_name("example");
  profile.set_segments(4);
  profile.add_capabilities(v1::Profile::CAPABILITY_HASH_AGGREGATE);
  checked(client.put_profile(profile));

  v1::Table table;
  table.mutable_name()->set_name("orders");
  for (const char* name : {"id", "customer"}) {
    v1::Table::Column& column = *table.add_columns();
    column.set_name(name);
    column.mutable_type()->set_id(v1::TYPE_ID_INT64);
  }
  checked(client.put_table(table));

  v1::PushStatisticsRequest push;
  *push.mutable_table() = table.name();
  push.mutable_statistics()->set_rows(50'000'000);
  (*push.mutable_statistics()->mutable_columns())["customer"].set_distinct(200'000);
  checked(client.push(push));
}

}  // namespace

int main(int argc, char** argv) {
  const sextant::Client client(argc > 1 ? argv[1] : "127.0.0.1:7470");
  describe(client);

  v1::PlanRequest request;
  request.set_engine("example");
  request.set_sql("SELECT customer, count(*) FROM orders WHERE id % 7 = 1 GROUP BY customer");
  v1::ReportRowsRequest report;
  *report.mutable_plan() = checked(client.plan(request));
  for (const v1::Fragment& fragment : report.plan().fragments()) {
    std::cout << "fragment " << fragment.id() << " has " << fragment.instances() << " instances\n";
    for (const v1::Node& node : fragment.nodes()) {
      if (node.has_table_scan()) (*report.mutable_rows())[node.id()] = 1'000;
    }
  }
  checked(client.report_rows(report));
  std::cout << "rows now expected: " << checked(client.plan(request)).rows() << '\n';
}
