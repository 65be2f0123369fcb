#include "clients/proxy/daemon/survey.h"

namespace sextant::proxy {
namespace {

// A row of the catalog gets a new xmin whenever DDL changes it. A partition is not sampled, since
// its parent is.
constexpr const char* kRelationsSql = R"(
WITH relation AS (
  SELECT c.*, nspname, coalesce(pg_partition_root(c.oid), c.oid) AS root,
         CASE WHEN relkind <> 'p' THEN reltuples ELSE 0 END AS rows,
         pg_stat_get_tuples_inserted(c.oid) + pg_stat_get_tuples_updated(c.oid)
           + pg_stat_get_tuples_deleted(c.oid) AS changes
  FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p', 'f', 'm', 'v') AND nspname !~ '^pg_' AND nspname <> 'information_schema'),
part (oid, version) AS (
  SELECT attrelid, xmin FROM pg_attribute WHERE attnum > 0 AND attrelid >= 16384
  UNION ALL SELECT indrelid, xmin FROM pg_index
  UNION ALL SELECT conrelid, xmin FROM pg_constraint
  UNION ALL SELECT ev_class, xmin FROM pg_rewrite
  UNION ALL SELECT polrelid, xmin FROM pg_policy
  UNION ALL SELECT inhparent, xmin FROM pg_inherits)
SELECT nspname, relname, oid, concat_ws(' ', oid, relkind, relrowsecurity, parts, versions),
       CASE WHEN oid = root THEN sum(rows) OVER family ELSE rows END,
       CASE WHEN oid = root THEN sum(changes) OVER family ELSE changes END,
       relkind IN ('r', 'p', 'm') AND relispopulated AND NOT relispartition
         AND has_schema_privilege(relnamespace, 'USAGE') AND has_table_privilege(oid, 'SELECT')
         AND NOT row_security_active(oid),
       relkind = 'v' OR relrowsecurity
FROM relation
LEFT JOIN (SELECT oid, count(*) AS parts, sum(version::text::bigint) AS versions FROM part GROUP BY oid) AS p USING (oid)
WINDOW family AS (PARTITION BY root))";

constexpr const char* kFunctionsSql = R"(
SELECT concat_ws(' ', count(*), sum(version::text::bigint))
FROM (SELECT xmin FROM pg_proc WHERE oid >= 16384
      UNION ALL SELECT xmin FROM pg_operator WHERE oid >= 16384) AS t (version))";

}  // namespace

Survey take_survey(Reader& reader) {
  Survey survey{.functions = *reader.rows(kFunctionsSql).at(0).at(0)};
  for (Reader::Row& row : reader.rows(kRelationsSql)) {
    // Reading a view or a table with row security may call functions. Whether that has side effects
    // depends on those functions, so the table is imported again when they change.
    if (row[7] == "t") *row[3] += " " + survey.functions;
    survey.relations[{*row[0], *row[1]}] = {*row[2], *row[3], std::stod(*row[4]),
                                            std::stod(*row[5]), row[6] == "t"};
  }
  return survey;
}

}  // namespace sextant::proxy
