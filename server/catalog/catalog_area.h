#pragma once

#include "optimizer/catalog/limits.h"
#include "server/catalog/owned_tables.h"
#include "statsstore/store/store.h"

namespace sextant::server {

// What the calls of the Catalog service use.
struct CatalogArea {
  Store& store;
  OwnedTables& tables;
  const Limits& query_limits;
};

}  // namespace sextant::server
