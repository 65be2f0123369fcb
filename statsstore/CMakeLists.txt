find_package(RocksDB CONFIG REQUIRED GLOBAL)

sextant_library(sketch sketch sextant_estimate)
sextant_tight_loops(sextant_sketch)

sextant_library(store store sextant_wire absl::crc32c absl::random_random RocksDB::rocksdb-shared)

sextant_library(ledger ledger sextant_sketch sextant_store)

sextant_library(history history sextant_store)
