sextant_library(types types absl::flat_hash_map absl::flat_hash_set absl::strings absl::time xxhash)

sextant_library(catalog catalog sextant_types)

sextant_library(ir ir sextant_types sextant_catalog)

sextant_library(sql sql sextant_ir)
sextant_library(estimate estimate sextant_ir)

sextant_library(render render sextant_ir)

sextant_library(wire wire sextant_ir sextant_proto)
sextant_one_unit(sextant_wire)
