sextant_library(types types absl::flat_hash_map absl::flat_hash_set absl::strings absl::time xxhash)

sextant_library(functions functions sextant_types absl::random_random absl::str_format re2::re2
  OpenSSL::Crypto)

sextant_library(catalog catalog sextant_functions)

sextant_library(ir ir sextant_functions sextant_catalog)

sextant_library(sql sql sextant_ir)

sextant_library(estimate estimate sextant_ir)

sextant_library(rewrite rewrite sextant_ir)
sextant_library(variants variants sextant_rewrite sextant_estimate)
sextant_library(search search sextant_variants)
sextant_library(fragment fragment sextant_search)
sextant_library(planner planner sextant_rewrite sextant_fragment)

sextant_library(render render sextant_ir)
sextant_library(html render/html sextant_render sextant_estimate)
sextant_library(sql_out render/sql sextant_render)

sextant_library(substrait wire/substrait sextant_sql sextant_substrait_proto)
sextant_library(substrait_export wire/substrait/export sextant_render sextant_substrait_proto)

sextant_library(wire wire sextant_substrait sextant_estimate sextant_render sextant_proto)
