#include "exec/data/key_table.h"

#include "optimizer/types/vector_ops.h"

namespace sextant::exec {

void KeyTable::insert(const Batch& keys, Selection rows, uint32_t* ids) {
  uint64_t* hashes = room_for(scratch_.hashes, keys.size);
  hash_columns(keys.columns, keys.size, hashes);
  insert(keys, hashes, rows, ids);
}

void KeyTable::clear() {
  keys_.clear();
  slots_.clear();
}

}  // namespace sextant::exec
