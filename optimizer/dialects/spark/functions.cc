#include "optimizer/dialects/function_lists.h"
#include "optimizer/dialects/spark/spark.h"

namespace sextant::spark {

const EngineCatalog& common_functions() {
  static const EngineCatalog kFunctions = catalog_of({
      .scalars =
          "add_months array array_contains array_distinct array_join array_sort btrim ceiling "
          "contains current_user date date_add date_diff date_format date_sub dateadd datediff "
          "day dayofmonth dayofweek dayofyear element_at endswith exists filter format_string "
          "from_json from_unixtime get_json_object hash hour if ifnull initcap instr isnan "
          "isnotnull isnull last_day localtimestamp locate log2 map map_keys map_values minute "
          "mod month months_between named_struct nvl nvl2 quarter regexp_extract regexp_like "
          "second sequence sha2 sign size sort_array split startswith string struct "
          "substring_index timestampadd timestampdiff to_date to_json transform try_divide "
          "unix_timestamp weekofyear width_bucket year",
      .volatile_scalars = "input_file_name monotonically_increasing_id rand randn random shuffle "
                          "spark_partition_id uuid",
      .aggregates =
          "any any_value approx_percentile every first first_value last last_value listagg "
          "max_by mean median min_by mode percentile percentile_approx percentile_cont "
          "percentile_disc some variance",
      .other_aggregates =
          "approx_count_distinct array_agg collect_list collect_set count_if grouping_id",
      .set_returning = "explode=col explode_outer=col posexplode=pos,col posexplode_outer=pos,col",
      .tables = "range=id",
  });
  return kFunctions;
}

}  // namespace sextant::spark
