#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "clients/cli/connection.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::cli {

// Where a table's rows might be: hashed on a column, replicated, or with neither as declared.
struct Placement {
  std::string column;
  bool replicated = false;

  friend auto operator<=>(const Placement&, const Placement&) = default;
};

// By the table's place in the workload.
using Layout = std::vector<Placement>;

// Queries, with what they would cost under other distributions.
class Workload {
 public:
  struct Table {
    v1::QualifiedName name;
    double bytes = 0;
  };
  // Columns that might be hashed on: one that is grouped by, or two that are joined.
  using Key = std::map<size_t, std::string>;

  explicit Workload(const Connection& connection) : connection_(connection) {}

  // Throws if it cannot be planned.
  void add(v1::PlanRequest query);

  size_t size() const { return queries_.size(); }
  const std::vector<Table>& tables() const { return tables_; }
  const std::set<Key>& keys() const { return keys_; }

  // Of all the queries. Each is planned once for each layout of its own tables.
  v1::Cost cost(const Layout& layout);

 private:
  struct Query {
    v1::PlanRequest request;
    std::set<size_t> tables;
    std::map<Layout, v1::Cost> costs;
  };

  size_t place_of(const v1::QualifiedName& name, const v1::PlanRequest& like);
  void add_keys(const v1::PlanResponse& plan, Query& query);
  const v1::Cost& cost(Query& query, const Layout& layout) const;

  const Connection& connection_;
  std::vector<Query> queries_;
  std::set<std::string> warnings_;  // printed already
  std::vector<Table> tables_;
  std::set<Key> keys_;
};

// As SQL, quoted.
std::string sql_name(std::string_view name);
std::string sql_name(const v1::QualifiedName& name);

}  // namespace sextant::cli
