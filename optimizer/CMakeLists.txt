sextant_library(types types absl::flat_hash_map absl::flat_hash_set absl::strings absl::time)

sextant_library(ir ir sextant_types)
