#pragma once

namespace rocksdb {
class Env;
}

namespace sextant {

// The file system as RocksDB is shown it: a log or a MANIFEST ends with its last sound record.
// RocksDB's own reader never returns from a record whose type has become that of a recycled log,
// which one flipped bit can do, and it refuses a MANIFEST whose last write was torn.
rocksdb::Env* env_with_screened_logs();

}  // namespace sextant
