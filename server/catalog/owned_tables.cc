#include "server/catalog/owned_tables.h"

namespace sextant::server {

uint64_t UnseenRows::get(uint64_t table_id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = rows_.find(table_id);
  return found != rows_.end() ? found->second : 0;
}

void UnseenRows::set(uint64_t table_id, uint64_t rows) {
  const std::scoped_lock lock(mutex_);
  if (rows == 0) {
    rows_.erase(table_id);
  } else {
    rows_[table_id] = rows;
  }
}

}  // namespace sextant::server
