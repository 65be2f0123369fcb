#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sextant/v1/planner.pb.h"

namespace sextant::advisor {

// A distribution to try for a table: hashed on `column`, or replicated. With neither set, the table
// keeps its declared distribution.
struct Placement {
  std::string column;
  bool replicated = false;

  friend auto operator<=>(const Placement&, const Placement&) = default;
};

// A placement for each table, in the order of Workload::tables().
using Layout = std::vector<Placement>;

// A set of queries, which can be costed under other distributions of their tables.
class Workload {
 public:
  struct Table {
    v1::QualifiedName name;
    double bytes = 0;
  };
  // A candidate distribution key, as a map from a table's index to a column's name. It is either
  // one column that a query groups or joins by, or the two columns of a join key.
  using Key = std::map<size_t, std::string>;

  // Calls Planner.Plan, and throws if that fails.
  using PlanCall = std::function<v1::PlanResponse(const v1::PlanRequest&)>;
  // Receives each distinct warning of the planner once.
  using Warn = std::function<void(std::string_view)>;

  Workload(PlanCall plan, Warn warn) : plan_(std::move(plan)), warn_(std::move(warn)) {}

  // Throws if the query cannot be planned.
  void add(v1::PlanRequest query);

  size_t size() const { return queries_.size(); }
  const std::vector<Table>& tables() const { return tables_; }
  const std::set<Key>& keys() const { return keys_; }

  // The total cost of the queries. Each is planned once for each layout of its own tables.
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

  PlanCall plan_;
  Warn warn_;
  std::vector<Query> queries_;
  std::set<std::string> warnings_;  // the warnings already reported
  std::vector<Table> tables_;
  std::set<Key> keys_;
};

// These return the name quoted for SQL.
std::string sql_name(std::string_view name);
std::string sql_name(const v1::QualifiedName& name);

}  // namespace sextant::advisor
