#pragma once

#include <map>
#include <string>
#include <utility>

#include "clients/proxy/daemon/reader.h"

namespace sextant::proxy {

using TableName = std::pair<std::string, std::string>;  // the schema and the table

// A cheap summary of PostgreSQL's catalog. Comparing two surveys shows which tables have to be
// imported again. Taking one locks no table.
struct Survey {
  struct Relation {
    std::string oid;
    std::string definition;  // a token that changes with the table's declaration
    double rows = 0;         // as of the last ANALYZE or VACUUM, including partitions
    double changes = 0;      // rows that were ever inserted, updated or deleted
    bool can_be_sampled = false;
  };

  std::map<TableName, Relation> relations;
  std::string functions;  // a token that changes with any user-defined function or operator
};

Survey take_survey(Reader& reader);

}  // namespace sextant::proxy
