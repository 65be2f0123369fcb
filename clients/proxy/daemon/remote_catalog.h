#pragma once

#include <optional>
#include <set>
#include <string>

#include "clients/proxy/daemon/calls.h"
#include "clients/proxy/daemon/survey.h"
#include "sextant/v1/catalog.pb.h"
#include "sextant/v1/summary.pb.h"

namespace sextant::proxy {

// One database's part of Sextant's catalog. The first database to bring a name has it in the
// default catalog, and a later one in a catalog of its own. All of these throw CallError.
class RemoteCatalog {
 public:
  RemoteCatalog(Channel channel, std::string database)
      : channel_(std::move(channel)), database_(std::move(database)) {}

  // Gives the names that may be this database's, and drops those of its tables that have gone.
  std::set<TableName> prune(const Survey& survey);
  bool has_dropped() const { return has_dropped_; }

  // Gives it as it was declared, with what a user has told Sextant about it before.
  v1::Table declare(v1::Table table);
  void declare(v1::EngineCatalog functions);

  std::optional<double> rows_of(const v1::Table& table) const;
  void push(const v1::Table& table, v1::TableStatistics statistics) const;

 private:
  std::optional<v1::Table> find(const v1::QualifiedName& name) const;
  void place(v1::QualifiedName& name) const;

  Channel channel_;
  std::string database_;
  std::set<std::pair<std::string, TableName>> others_;  // tables of other databases, by catalog
  bool has_dropped_ = false;                            // in the last prune()
};

}  // namespace sextant::proxy
