// DuckDB's catalog functions list the whole database, which takes milliseconds. So wherever it can,
// the guard asks about one table at a time, under the name that the query uses.

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/substitute.h>
#include <re2/re2.h>

#include <algorithm>

#include "optimizer/catalog/column_type.h"
#include "optimizer/dialects/duckdb/duckdb.h"

namespace sextant::duckdb {
namespace {

constexpr const char* kTypeWithNames = R"((STRUCT|UNION|ENUM)\(|")";

std::string literal(std::string_view text) { return spelling().text(text); }

std::string types_of(const Column& column) {
  const DataType type = column.type;
  if (type.is_integer()) return "u?(tinyint|smallint|integer)|bigint";
  switch (type.id) {
    case TypeId::Decimal:
      return absl::StrCat(R"(decimal\()", type.precision, ",", type.scale, R"(\))",
                          type.scale == 0 ? "|ubigint" : "");
    case TypeId::Float32: return "float";
    case TypeId::Float64: return "double";
    case TypeId::String: return "varchar";
    case TypeId::Binary: return "blob";
    case TypeId::Timestamp: return "timestamp(_[mn]?s)?";
    case TypeId::TimestampTz: return "timestamp with time zone";
    case TypeId::Opaque:
      return has_comparable_values(column) ? RE2::QuoteMeta(column.engine_type) : ".*";
    default: return absl::AsciiStrToLower(spelling().type(type));
  }
}

// Writes a list of names in lower case: [lower('a'), lower('b')].
std::string name_list(std::span<const std::string> names) {
  return absl::StrCat("[",
                      absl::StrJoin(names, ", ",
                                    [](std::string* out, const std::string& name) {
                                      absl::StrAppend(out, "lower(", literal(name), ")");
                                    }),
                      "]");
}

std::string column_list(const GuardedTable& table, std::span<const Ordinal> ordinals) {
  std::vector<std::string> names;
  for (const Ordinal ordinal : ordinals) names.push_back(table.column_name(ordinal));
  return name_list(names);
}

// Returns a condition on a row of a catalog function, such as duckdb_tables(). It holds if `name`
// could resolve to the row's relation.
std::string could_mean(const NameParts& name, std::string_view name_column) {
  const auto is = [](std::string_view column, std::string_view part) {
    return absl::StrCat("lower(", column, ") = lower(", literal(part), ")");
  };
  std::string place = "in_search_path(database_name, schema_name)";
  if (name.size() == 2) {
    place = absl::StrCat("(", is("database_name", name[0]), " OR ", is("schema_name", name[0]),
                         " AND database_name IN (current_database(), 'temp'))");
  } else if (name.size() == 3) {
    place = absl::StrCat(is("database_name", name[0]), " AND ", is("schema_name", name[1]));
  }
  return absl::StrCat(is(name_column, name.back()), " AND ", place);
}

std::string relations_named(const NameParts& name, std::string_view kind) {
  return absl::Substitute("(SELECT count(*) FROM duckdb_$0s() WHERE $1)", kind,
                          could_mean(name, absl::StrCat(kind, "_name")));
}

std::string has_constraint(const GuardedTable& table, std::string_view kinds,
                           std::span<const Ordinal> columns, std::string_view more = {}) {
  return absl::Substitute(
      "EXISTS (FROM duckdb_constraints() WHERE $0 AND constraint_type IN ($1) "
      "AND [lower(c) FOR c IN constraint_column_names] = $2$3)",
      could_mean(table.name, "table_name"), kinds, column_list(table, columns), more);
}

std::string has_key(const GuardedTable& table, const UniqueKey& key) {
  return absl::Substitute(
      R"(($0 OR EXISTS (FROM duckdb_indexes() WHERE $1 AND is_unique )"
      R"(AND lower(translate(expressions, '"' || chr(39), '')) = '[' || array_to_string($2, ', ') || ']')))",
      has_constraint(table, "'PRIMARY KEY', 'UNIQUE'", key.columns),
      could_mean(table.name, "table_name"), column_list(table, key.columns));
}

std::string has_foreign_key(const GuardRequest& request, const GuardedTable& table,
                            const ForeignKey& key) {
  // DuckDB's foreign keys never cross schemas, so the parent's name must resolve to a table in the
  // child's schema.
  const GuardedTable& parent =
      *std::ranges::find(request.tables, key.referenced_table,
                         [](const GuardedTable& each) { return each.table().name; });
  return has_constraint(table, "'FOREIGN KEY'", key.columns,
                        absl::StrCat(" AND [lower(c) FOR c IN referenced_column_names] = ",
                                     name_list(key.referenced_columns), " AND ",
                                     could_mean(parent.name, "referenced_table"), " AND ",
                                     relations_named(parent.name, "table"), " + ",
                                     relations_named(parent.name, "view"), " = 1"));
}

// Adds to `listed` the checks that pragma_table_info can answer, and to `slow` those that need the
// catalog functions. `lists_them` says whether pragma_table_info is used for this table.
void add_constraints(const GuardRequest& request, const GuardedTable& table, bool lists_them,
                     Conditions& listed, Conditions& slow) {
  const TableFacts& facts = table.facts;
  if (lists_them && !facts.not_null.empty())
    listed.push_back(
        absl::StrCat("list_has_all(not_null, ", column_list(table, facts.not_null), ")"));
  for (const Ordinal& ordinal : facts.not_null) {
    if (!lists_them) slow.push_back(has_constraint(table, "'NOT NULL'", {&ordinal, 1}));
  }
  for (const UniqueKey* key : facts.keys) {
    if (lists_them && key->primary) {
      listed.push_back(
          absl::StrCat("list_has_all(", column_list(table, key->columns), ", primary_key)"));
    } else {
      slow.push_back(has_key(table, *key));
    }
  }
  for (const ForeignKey* key : facts.foreign_keys)
    slow.push_back(has_foreign_key(request, table, *key));
  if (!slow.empty()) {
    slow.push_back(absl::StrCat(relations_named(table.name, "table"), " + ",
                                relations_named(table.name, "view"), " = 1"));
  }
}

// Whether the text of the table's row type can be taken apart without a parser.
bool has_simple_row_type(const GuardRequest& request, const GuardedTable& table) {
  static const RE2 kWord(R"(\w+)");
  const auto is_word = [](const std::string& name) { return RE2::FullMatch(name, kWord); };
  return table.is_signed() && std::ranges::all_of(request.facts.bare_names, is_word) &&
         std::ranges::all_of(table.table().columns, [&](const Column& column) {
           return is_word(column.name) && !RE2::PartialMatch(column.signature, kTypeWithNames);
         });
}

// DuckDB answers typeof while it binds, in a fifth of the time that it takes to run a DESCRIBE.
// STRUCT(id INTEGER, "day" DATE) becomes the listing <id:INTEGER,day:DATE>.
std::string on_row_type(std::string_view table, const Conditions& conditions) {
  return absl::Substitute(
      R"(list_transform(['<' || regexp_replace(typeof((SELECT sextant_row FROM $0 AS sextant_row))[8:-2], )"
      R"sql('(^|(,) )"?(\w+)"? ', '\2\3:', 'g') || '>'], )sql"
      R"(lambda listing: $1 AND NOT regexp_matches(listing, $2))[1])",
      table, conditions.empty() ? "TRUE" : absl::StrJoin(conditions, " AND "),
      literal(kTypeWithNames));
}

std::string table_condition(const GuardRequest& request, const GuardedTable& table) {
  const ColumnPatterns patterns = column_patterns(request, table, types_of);
  Conditions conditions;
  for (const std::string& pattern : patterns.required)
    conditions.push_back(absl::StrCat("regexp_matches(listing, ", literal(pattern), ")"));
  if (!patterns.forbidden.empty())
    conditions.push_back(
        absl::StrCat("NOT regexp_matches(listing, ", literal(patterns.forbidden), ")"));

  // A view has no constraints in DuckDB, so those that it is declared with are trusted without a
  // check.
  const bool checks_constraints =
      table.facts.has_constraints() && table.table().signature != "view";
  const std::string name = dotted(spelling(), table.name);
  if (!checks_constraints && has_simple_row_type(request, table))
    return on_row_type(name, conditions);
  // pragma_table_info misreads a name that has a quote. DESCRIBE cannot check constraints in its
  // place, since for a view it shows those of the tables that the view reads.
  const bool lists_them = checks_constraints && !absl::StrJoin(table.name, "").contains('"');
  if (checks_constraints) {
    Conditions constraints;
    Conditions slow;
    add_constraints(request, table, lists_them, constraints, slow);
    constraints.insert(constraints.end(), slow.begin(), slow.end());
    conditions.push_back(absl::StrCat(
        "(", absl::StrJoin(constraints, " AND "),
        table.is_signed() ? "" : absl::StrCat(" OR ", relations_named(table.name, "view"), " > 0"),
        ")"));
  }
  const std::string listing =
      lists_them
          ? absl::StrCat(R"(SELECT '<' || string_agg(name || ':' || type, ',') || '>' AS listing, )"
                         R"(list(lower(name)) FILTER ("notnull") AS not_null, )"
                         "list(lower(name)) FILTER (pk) AS primary_key FROM pragma_table_info(",
                         literal(name), ")")
          : absl::StrCat(
                "SELECT '<' || string_agg(column_name || ':' || column_type, ',') || "
                "'>' AS listing FROM (DESCRIBE SELECT * FROM ",
                name, ")");
  return absl::StrCat("(SELECT ", conditions.empty() ? "TRUE" : absl::StrJoin(conditions, " AND "),
                      " FROM (", listing, "))");
}

// Checks that no text column has a collation, which the catalog does not show. A literal in a UNION
// with a column takes the column's collation. Only without a collation does 'aé' sort after 'B' and
// differ both from 'ae' and from its spelling with a combining accent.
void add_collations(const GuardRequest& request, Conditions& conditions) {
  std::vector<std::string> columns;
  std::vector<std::string> tables;
  Conditions tests;
  for (const GuardedTable& table : request.tables) {
    const std::string alias = absl::StrCat("t", tables.size());
    const size_t before = columns.size();
    for (const Ordinal ordinal : table.facts.columns) {
      if (table.table().columns[ordinal].type != kString) continue;
      tests.push_back(absl::Substitute("#$0 > 'B' AND #$0 <> 'ae' AND #$0 <> 'ae' || chr(769)",
                                       tests.size() + 1));
      columns.push_back(absl::StrCat(alias, ".", spelling().name(table.column_name(ordinal))));
    }
    if (columns.size() > before)
      tables.push_back(absl::StrCat(dotted(spelling(), table.name), " AS ", alias));
  }
  if (columns.empty()) return;
  conditions.push_back(absl::Substitute(
      "(SELECT $0 FROM ((SELECT $1 FROM $2 LIMIT 0) UNION ALL SELECT $3))",
      absl::StrJoin(tests, " AND "), absl::StrJoin(columns, ", "), absl::StrJoin(tables, ", "),
      absl::StrJoin(std::vector<std::string_view>(columns.size(), "'aé'"), ", ")));
}

void add_functions(const GuardRequest& request, Conditions& conditions) {
  std::string macros;
  for (const FunctionFact& function : request.facts.functions) {
    for (const NativeFunction& overload : function.overloads) {
      if (!overload.built_in) macros = overload.signature;
    }
    const auto is_callable_built_in = [](const NativeFunction& overload) {
      return overload.built_in &&
             (overload.kind == CallKind::Scalar || overload.kind == CallKind::Aggregate);
    };
    if (std::ranges::none_of(function.overloads, is_callable_built_in) ||
        !std::ranges::all_of(function.overloads, &NativeFunction::built_in)) {
      continue;
    }
    // No macro hides the built-in function if an unqualified call gets the same plan as one that
    // names the system catalog.
    const std::string arguments =
        absl::StrJoin(std::vector<std::string_view>(function.arguments, "NULL"), ", ");
    const std::string own_place =
        absl::StrCat("system.", spelling().name(function.overloads.front().schema), ".");
    const auto plan_of = [&](std::string_view place) {
      const std::string call =
          absl::StrCat("SELECT ", place, spelling().name(function.name), "(", arguments, ")");
      return absl::Substitute(
          R"sql(regexp_replace(json_serialize_plan($0), '(\\")?system(\\")?\.\w+\.|"(query_location|position)":"?\d+', '', 'g'))sql",
          literal(call));
    };
    conditions.push_back(absl::StrCat(plan_of(""), " = ", plan_of(own_place)));
  }
  // One macro may call another, so each macro's signature is a digest of all the macros.
  if (!macros.empty()) {
    conditions.push_back(absl::StrCat(
        "(SELECT md5(list_sort(list(concat_ws(' ', schema_name, function_name, parameters, "
        "macro_definition)))::text) FROM duckdb_functions() WHERE NOT internal) = ",
        literal(macros)));
  }
}

}  // namespace

Guard guard(const GuardRequest& request) {
  Conditions settings{"current_setting('default_collation') = ''"};
  if (request.is_native) {
    settings.insert(settings.end(), {"NOT current_setting('integer_division')",
                                     "current_setting('default_order') ILIKE 'asc%'",
                                     "current_setting('default_null_order') ILIKE 'nulls_last'",
                                     "current_setting('preserve_identifier_case')",
                                     "current_setting('scalar_subquery_error_on_multiple_rows')"});
  }
  Conditions catalog;
  for (const GuardedTable& table : request.tables)
    catalog.push_back(table_condition(request, table));
  for (const NameParts& view : request.facts.views)
    catalog.push_back(
        absl::StrCat(relations_named(view, "table"), " + ", relations_named(view, "view"), " = 0"));
  if (request.is_native) add_collations(request, catalog);
  add_functions(request, catalog);
  const std::string reasons = absl::StrCat("FROM (SELECT ", reason_to_refuse(settings, catalog),
                                           " AS reason) WHERE reason IS NOT NULL");
  return {.statement = "SELECT error(reason) " + reasons, .query = "SELECT reason " + reasons};
}

}  // namespace sextant::duckdb
