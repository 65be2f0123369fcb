#include "optimizer/dialects/duckdb/duckdb.h"
#include "optimizer/dialects/function_lists.h"

namespace sextant::duckdb {

const EngineCatalog& common_functions() {
  static const EngineCatalog kFunctions = catalog_of({
      .scalars =
          "age array_length array_to_string btrim ceiling contains current_catalog "
          "current_schema current_user date date_add date_diff date_sub datediff datepart "
          "datetrunc day dayname dayofweek dayofyear ends_with epoch epoch_ms format gcd "
          "generate_series hash hour if ifnull instr isnan json_extract json_extract_string "
          "last_day lcm len list_aggregate list_concat list_contains list_extract list_filter "
          "list_reduce list_sort list_transform list_value localtime localtimestamp log2 "
          "make_time make_timestamp map minute mod month monthname printf quarter range "
          "regexp_extract regexp_extract_all regexp_full_match regexp_matches second sign split "
          "starts_with str_split strftime string_split strpos strptime struct_extract "
          "struct_pack time_bucket timezone to_days to_hours to_json today try try_strptime "
          "typeof unpack week year",
      .volatile_scalars = "error gen_random_uuid nextval random uuid",
      .aggregates =
          "any_value approx_quantile arg_max arg_min argmax argmin array_agg first group_concat "
          "last list listagg max_by mean median min_by mode percentile_cont percentile_disc "
          "product quantile quantile_cont quantile_disc variance",
      .other_aggregates = "approx_count_distinct count_if grouping_id histogram",
      .set_returning = "unnest=unnest",
      .tables = "generate_series=generate_series range=range",
  });
  return kFunctions;
}

}  // namespace sextant::duckdb
