#pragma once

#include <map>
#include <string>
#include <utility>

#include "clients/proxy/daemon/reader.h"

namespace sextant::proxy {

using TableName = std::pair<std::string, std::string>;  // its schema, and its own

// A cheap look at PostgreSQL's catalog, which tells what has changed since the last. It takes no
// lock on a table.
struct Survey {
  struct Relation {
    std::string oid;
    std::string definition;  // changes with the declaration
    double rows = 0;         // as of the last ANALYZE or VACUUM, with those of its partitions
    double changes = 0;      // rows that were ever inserted, updated or deleted
    bool can_be_sampled = false;
  };

  std::map<TableName, Relation> relations;
  std::string functions;  // changes with any of the user's functions or operators
};

Survey take_survey(Reader& reader);

}  // namespace sextant::proxy
