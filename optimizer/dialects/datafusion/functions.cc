#include "optimizer/dialects/datafusion/datafusion.h"
#include "optimizer/dialects/function_lists.h"

namespace sextant::datafusion {

const EngineCatalog& common_functions() {
  static const EngineCatalog kFunctions = catalog_of({
      .scalars =
          "array_has array_length array_to_string arrow_cast arrow_typeof btrim cardinality "
          "contains date_bin date_format datepart datetrunc ends_with from_unixtime gcd "
          "generate_series get_field ifnull initcap instr isnan lcm levenshtein log2 make_array "
          "named_struct nvl nvl2 range regexp_like regexp_match signum starts_with "
          "string_to_array strpos struct substr_index to_char to_date to_hex to_local_time "
          "to_timestamp_micros to_timestamp_millis to_timestamp_seconds to_unixtime today",
      .volatile_scalars = "random uuid",
      .aggregates = "approx_median approx_percentile_cont covar first_value last_value mean median "
                    "nth_value var var_population var_sample",
      .other_aggregates = "approx_distinct array_agg",
      .set_returning = "unnest",
      .tables = "generate_series=value",
  });
  return kFunctions;
}

}  // namespace sextant::datafusion
