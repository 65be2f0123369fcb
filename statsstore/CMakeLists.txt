find_package(RocksDB CONFIG REQUIRED GLOBAL)

sextant_library(store store sextant_wire RocksDB::rocksdb-shared)
