#include "optimizer/sql/bind/dialect_vocabulary.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_split.h>

#include <initializer_list>

namespace sextant::sql {
namespace {

using Vocabulary = absl::flat_hash_map<std::string_view, Meaning>;

constexpr std::string_view kSameEverywhere =
    "+ * negate abs floor ceil ceiling sign sqrt exp ln log2 log10 power pow sin cos tan cot asin "
    "acos atan atan2 pi degrees radians lower upper reverse replace repeat lpad rpad bit_length "
    "octet_length char_length character_length strpos instr last_day now "
    "current_timestamp current_date localtimestamp count sum min max avg stddev_pop "
    "stddev_samp var_pop var_samp";
constexpr std::string_view kRedefinedEverywhere =
    "/ concat_ws extract substring substr year quarter month day hour minute";
// DuckDB and Spark took these from PostgreSQL.
constexpr std::string_view kSameOutsideMySql =
    "|| & cbrt sinh cosh tanh length greatest least translate contains make_date "
    "any_value random bool_and bool_or stddev variance covar_pop covar_samp median";

Vocabulary vocabulary(std::initializer_list<std::string_view> same, std::string_view redefined) {
  Vocabulary words;
  const auto add = [&](std::string_view list, Meaning meaning) {
    for (const std::string_view word : absl::StrSplit(list, ' ')) words[word] = meaning;
  };
  add(kSameEverywhere, Meaning::Same);
  for (const std::string_view list : same) add(list, Meaning::Same);
  add(kRedefinedEverywhere, Meaning::Redefined);
  add(redefined, Meaning::Redefined);
  return words;
}

}  // namespace

Meaning meaning_in(Dialect dialect, std::string_view name) {
  if (dialect == Dialect::Postgres) return Meaning::Same;
  static const Vocabulary kDuckDb = vocabulary(
      {kSameOutsideMySql,
       "- ^ | >> trunc log gcd lcm left right btrim ltrim rtrim starts_with ends_with ascii "
       "chr make_time make_timestamp string_agg quantile_cont"},
      "concat // % mod ** like ilike round date_part date_trunc");
  static const Vocabulary kSpark =
      vocabulary({kSameOutsideMySql, "% mod like ilike every width_bucket split_part"},
                 "* div - log concat round date_part date_trunc left right btrim ltrim rtrim");
  static const Vocabulary kMySql = vocabulary(
      {"like round"},
      "+ - div % mod log lpad rpad concat length greatest least left right btrim ltrim rtrim");
  const Vocabulary& words =
      dialect == Dialect::DuckDb ? kDuckDb : (dialect == Dialect::Spark ? kSpark : kMySql);
  const auto found = words.find(name);
  return found != words.end() ? found->second : Meaning::Unknown;
}

}  // namespace sextant::sql
