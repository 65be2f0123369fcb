find_package(utf8proc CONFIG REQUIRED GLOBAL)
find_package(nlohmann_json CONFIG REQUIRED GLOBAL)

sextant_library(types types absl::flat_hash_map absl::flat_hash_set absl::strings absl::time xxhash)
target_link_libraries(sextant_types PRIVATE nlohmann_json::nlohmann_json utf8proc::utf8proc)

sextant_library(functions functions sextant_types absl::random_random absl::str_format re2::re2
  OpenSSL::Crypto utf8proc::utf8proc)

sextant_library(catalog catalog sextant_functions)

sextant_library(ir ir sextant_functions sextant_catalog)

sextant_library(build build sextant_ir)

sextant_library(dialects
  "dialects;dialects/datafusion;dialects/duckdb;dialects/mysql;dialects/postgres;dialects/spark"
  sextant_build)

sextant_library(parse sql/parse sextant_dialects)
sextant_library(bind sql/bind sextant_parse sextant_build)
sextant_library(sql sql/statements sextant_bind)

sextant_library(substrait substrait sextant_build sextant_substrait_proto)

sextant_library(estimate estimate sextant_ir)

sextant_library(rewrite rewrite sextant_dialects)
sextant_library(variants variants sextant_rewrite sextant_estimate)
sextant_library(search "search;search/joins" sextant_variants)
sextant_library(fragment fragment sextant_search)
sextant_library(planner planner sextant_rewrite sextant_fragment sextant_sql_out)

sextant_library(explain explain sextant_ir)
sextant_library(html explain/html sextant_explain sextant_estimate)

sextant_library(emit emit sextant_dialects)
sextant_library(sql_out emit/sql sextant_emit)
sextant_library(substrait_export emit/substrait sextant_emit sextant_substrait_proto)

sextant_library(wire wire sextant_sql sextant_substrait sextant_estimate sextant_explain
  sextant_proto)
