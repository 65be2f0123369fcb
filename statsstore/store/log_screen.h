#pragma once

namespace rocksdb {
class Env;
}

namespace sextant {

// Returns a file system for RocksDB in which each log and MANIFEST appears to end after its last
// intact record. This avoids two faults of RocksDB's reader. It never returns from a record whose
// type says "recycled log", which one flipped bit can cause, and it rejects a MANIFEST whose last
// write was torn.
rocksdb::Env* env_with_screened_logs();

}  // namespace sextant
