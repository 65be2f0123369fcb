#include "optimizer/dialects/function_lists.h"
#include "optimizer/dialects/postgres/postgres.h"

namespace sextant::postgres {

const EngineCatalog& common_functions() {
  static const EngineCatalog kFunctions = catalog_of({
      .scalars =
          "age array_append array_cat array_length array_position array_remove array_to_json "
          "array_to_string btrim cardinality ceiling current_catalog current_database "
          "current_role current_schema current_setting current_user date date_bin daterange "
          "decode div encode format gcd initcap isfinite json_array_length json_build_array "
          "json_build_object json_extract_path json_extract_path_text json_typeof "
          "jsonb_array_length jsonb_build_array jsonb_build_object jsonb_extract_path "
          "jsonb_extract_path_text jsonb_set jsonb_typeof justify_days justify_hours "
          "justify_interval lcm localtime localtimestamp make_interval make_time make_timestamp "
          "make_timestamptz mod num_nonnulls num_nulls plainto_tsquery quote_ident "
          "quote_literal regexp_count regexp_like regexp_match regexp_split_to_array "
          "regexp_substr row_to_json session_user sign starts_with statement_timestamp "
          "string_to_array strpos timezone to_char to_date to_hex to_json to_jsonb to_number "
          "to_tsquery to_tsvector ts_rank tsrange tstzrange width_bucket",
      .volatile_scalars = "clock_timestamp gen_random_uuid nextval random",
      .aggregates =
          "any_value array_agg every json_agg json_object_agg jsonb_agg jsonb_object_agg mode "
          "percentile_cont percentile_disc variance",
      .set_returning =
          "generate_series generate_subscripts json_array_elements=value "
          "json_array_elements_text=value json_each=key,value json_each_text=key,value "
          "json_object_keys jsonb_array_elements=value jsonb_array_elements_text=value "
          "jsonb_each=key,value jsonb_each_text=key,value jsonb_object_keys regexp_matches "
          "regexp_split_to_table string_to_table unnest",
  });
  return kFunctions;
}

}  // namespace sextant::postgres
