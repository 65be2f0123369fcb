// Most of this guard's time goes into planning it, at 60 microseconds or more for each system
// catalog that it reads. So it reads each at most once, for all tables together, and only if a fact
// needs it. A condition that no index serves is wrapped in coalesce(), which keeps the planner from
// looking up statistics for it.
//
// The tables are listed in one array, and the text `2 name` identifies the column `name` of the
// second table.

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/substitute.h>
#include <re2/re2.h>

#include <algorithm>

#include "optimizer/catalog/column_type.h"
#include "optimizer/dialects/postgres/postgres.h"

namespace sextant::postgres {
namespace {

using Texts = std::vector<std::string>;

// Selects user-defined objects. Those that initdb made have smaller ids.
constexpr std::string_view kIsUsers = "oid >= '16384'";
// An import computes these same three expressions, so the two must be kept in step.
constexpr std::string_view kColumnSignature = "attnum, atttypid, atttypmod, attcollation";
constexpr std::string_view kFunctionSignature =
    "p.oid, prokind, proretset, provolatile, proisstrict, prorettype";
constexpr std::string_view kIndexColumns =
    R"(translate(replace(split_part(split_part(pg_get_indexdef(indexrelid), ' USING btree (', 2), ')', 1), ' DESC', ''), '"', ''))";
// The type that is checked for a column without a signature: the base type if it is a domain,
// without its schema and its length.
constexpr std::string_view kColumnKind =
    R"((SELECT regexp_replace(format_type(t, CASE WHEN t = 1700 OR m < 0 THEN m END), '^.*\.|acter varying$|"', '', 'g') )"
    "FROM (SELECT coalesce(nullif(typbasetype, 0), oid), greatest(typtypmod, atttypmod) FROM "
    "pg_catalog.pg_type WHERE oid = atttypid) AS base (t, m))";

std::string literal(std::string_view text) { return spelling().text(text); }

std::string array_of(const auto& texts) {
  std::string array = "{";
  for (const std::string_view text : texts) {
    array += array.size() > 1 ? ",\"" : "\"";
    for (const char c : text) {
      if (c == '\\' || c == '"') array += '\\';
      array += c;
    }
    array += '"';
  }
  return literal(array += '}');
}

// Returns the type names that the column may have, as kColumnKind spells them. That shortens
// "character varying" to "char".
Texts kinds_of(const Column& column) {
  const DataType type = column.type;
  const bool is_unsized =
      column.engine_type.empty() ? type == kPlainNumeric : !column.engine_type.contains('(');
  switch (type.id) {
    case TypeId::String:
      if (!column.padded) return {"text", "char"};
      return is_unsized && !column.engine_type.empty() ? Texts{"character", "bpchar"}
                                                       : Texts{"character"};
    case TypeId::Decimal: {
      const std::string sized = absl::StrCat("numeric(", type.precision, ",", type.scale, ")");
      return is_unsized ? Texts{sized, "numeric"} : Texts{sized};
    }
    case TypeId::Int32: return {"integer"};
    case TypeId::Time: return {"time without time zone"};
    case TypeId::Timestamp: return {"timestamp without time zone"};
    case TypeId::TimestampTz: return {"timestamp with time zone"};
    case TypeId::Opaque: {
      std::string name = column.engine_type;
      static const RE2 kSchema(R"(^.*\.|")");
      RE2::GlobalReplace(&name, kSchema, "");
      return {name};
    }
    default: return {absl::AsciiStrToLower(spelling().type(type))};
  }
}

class GuardWriter {
 public:
  explicit GuardWriter(const GuardRequest& request) : request_(request) {
    Texts names;
    for (const GuardedTable& table : request.tables) names.push_back(name_of(table));
    tables_ = absl::StrCat(array_of(names), "::regclass[]");
  }

  Conditions conditions() {
    add_names();
    if (!request_.tables.empty()) {
      add_columns();
      add_kinds_of_relation();
      add_keys();
      add_constraints();
    }
    add_functions();
    add_operators();
    return std::move(conditions_);
  }

 private:
  static std::string name_of(const GuardedTable& table) { return dotted(spelling(), table.name); }
  static std::string oid_of(const GuardedTable& table) {
    return literal(name_of(table)) + "::regclass";
  }
  size_t place_of(const GuardedTable& table) const { return &table - request_.tables.data() + 1; }
  std::string id_of(const GuardedTable& table, Ordinal ordinal) const {
    return absl::StrCat(place_of(table), " ", table.column_name(ordinal));
  }
  template <typename... Arguments>
  void add(std::string_view format, const Arguments&... arguments) {
    conditions_.push_back(absl::Substitute(format, arguments...));
  }

  void add_names() {
    Texts written;
    Texts meant;
    for (const GuardedTable& table : request_.tables) {
      for (const NameParts& name : table.facts.written_names) {
        if (name == table.name) continue;
        written.push_back(dotted(spelling(), name));
        meant.push_back(name_of(table));
      }
      if (table.facts.is_referenced) add("NOT row_security_active($0)", oid_of(table));
      // The plan does not read this table. Mentioning it here raises any error that a view or a
      // policy would have raised for the original query.
      if (!table.facts.is_read) add("NOT EXISTS (SELECT FROM $0 WHERE FALSE)", name_of(table));
    }
    if (!written.empty())
      add("$0::regclass[] = $1::regclass[]", array_of(written), array_of(meant));
    for (const NameParts& view : request_.facts.views)
      add("to_regclass($0) IS NULL", literal(dotted(spelling(), view)));
  }

  // Checks the columns with one sum over pg_attribute, which must equal the number of signatures. A
  // used column adds 1 if it is unchanged and may be read. A new column that would change the
  // meaning of a name or of * adds more than the expected total.
  void add_columns() {
    const absl::btree_set<std::string>& bare_names = request_.facts.bare_names;
    absl::btree_set<std::string_view> names(bare_names.begin(), bare_names.end());
    Texts signatures;
    Texts known;
    Texts not_null;
    Texts whole;
    for (const GuardedTable& table : request_.tables) {
      const std::vector<Column>& columns = table.table().columns;
      for (const Ordinal ordinal :
           table.is_signed() ? table.facts.columns : std::vector<Ordinal>{}) {
        names.insert(columns[ordinal].name);
        signatures.push_back(absl::StrCat(id_of(table, ordinal), " ", columns[ordinal].signature));
        if (std::ranges::contains(table.facts.not_null, ordinal))
          not_null.push_back(signatures.back());
      }
      for (Ordinal ordinal = 0; ordinal < columns.size(); ++ordinal) {
        if (table.facts.has_all_columns || bare_names.contains(columns[ordinal].name))
          known.push_back(id_of(table, ordinal));
      }
      if (table.facts.has_all_columns) whole.push_back(name_of(table));
      if (!table.is_signed()) add_unsigned_columns(table);
    }
    if (names.empty() && whole.empty()) return;
    const std::string id =
        absl::StrCat("concat_ws(' ', array_position(", tables_, ", attrelid), attname");
    const std::string signature = absl::StrCat(id, ", ", kColumnSignature, ")");
    const std::string in_whole =
        whole.empty() ? ""
                      : absl::StrCat(" OR attnum > 0 AND NOT attisdropped AND attrelid = ANY (",
                                     array_of(whole), "::regclass[])");
    std::string is_sound = absl::StrCat(signature, " = ANY (", array_of(signatures),
                                        ") AND has_column_privilege(attrelid, attnum, 'SELECT')");
    if (!not_null.empty())
      absl::StrAppend(&is_sound, "\n    AND (attnotnull OR ", signature, " <> ALL (",
                      array_of(not_null), "))");
    const std::string is_new =
        bare_names.empty() && whole.empty()
            ? ""
            : absl::Substitute("\n    WHEN (attname = ANY ($0)$1) AND $2) <> ALL ($3)\n    THEN $4",
                               array_of(bare_names), in_whole, id, array_of(known),
                               signatures.size() + 1);
    add("(SELECT coalesce(sum(CASE\n    WHEN $0\n    THEN 1$1 END), 0)\n    FROM "
        "pg_catalog.pg_attribute WHERE attrelid = ANY ($2) AND coalesce(attname = ANY ($3)$4)) = "
        "$5",
        is_sound, is_new, tables_, array_of(names), in_whole, signatures.size());
  }

  void add_unsigned_columns(const GuardedTable& table) {
    if (table.facts.columns.empty()) return;
    Texts names;
    Texts allowed;
    Texts of_any_type;
    Texts not_null;
    for (const Ordinal ordinal : table.facts.not_null)
      not_null.push_back(table.column_name(ordinal));
    for (const Ordinal ordinal : table.facts.columns) {
      const Column& column = table.table().columns[ordinal];
      names.push_back(column.name);
      if (column.type == kOpaque && !has_comparable_values(column))
        of_any_type.push_back(column.name);
      for (const std::string& kind : kinds_of(column))
        allowed.push_back(absl::StrCat(column.name, " ", kind));
    }
    // Plans assume that equal strings have equal bytes, so a column that is not opaque must have a
    // deterministic collation.
    add("ARRAY(SELECT attname::text FROM pg_catalog.pg_attribute WHERE attrelid = $0 AND attnum > "
        "0 AND NOT attisdropped AND has_column_privilege(attrelid, attnum, 'SELECT') AND "
        "(attnotnull OR attname <> ALL ($6)) AND (attname = ANY ($1) OR attname || ' ' || $2 = ANY "
        "($3) AND attcollation NOT IN (SELECT oid FROM pg_catalog.pg_collation WHERE NOT "
        "collisdeterministic)) ORDER BY attnum) $4 $5",
        oid_of(table), array_of(of_any_type), kColumnKind, array_of(allowed),
        table.facts.has_all_columns ? "=" : "@>", array_of(names), array_of(not_null));
  }

  // Constraints hold for all the rows of a scan only if PostgreSQL stores those rows itself, and no
  // table inherits from the scanned one.
  void add_kinds_of_relation() {
    Texts unpartitioned;
    for (const GuardedTable& table : request_.tables) {
      if (!table.facts.has_constraints()) continue;
      const std::string& kind = table.table().signature;
      if (kind == "p" || kind.empty()) {
        add("NOT EXISTS (SELECT FROM pg_catalog.pg_class WHERE oid = ANY (ARRAY(SELECT relid::oid "
            "FROM pg_partition_tree($0)) || $0::oid) AND (relkind NOT IN ('r', 'm', 'p') OR "
            "relkind = 'r' AND oid IN (SELECT inhparent FROM pg_catalog.pg_inherits)))",
            oid_of(table));
      } else {
        add("pg_relation_filenode($0) IS NOT NULL", oid_of(table));
        unpartitioned.push_back(name_of(table));
      }
    }
    if (unpartitioned.empty()) return;
    add("NOT EXISTS (SELECT FROM pg_catalog.pg_inherits WHERE inhparent = ANY ($0::regclass[]))",
        array_of(unpartitioned));
  }

  // Each key is compared with the text of an index's definition. An index with another collation or
  // operator class shows that there, and so does not match.
  void add_keys() {
    Texts keys;
    for (const GuardedTable& table : request_.tables) {
      for (const UniqueKey* key : table.facts.keys) {
        Texts names;
        for (const Ordinal ordinal : key->columns) names.push_back(table.column_name(ordinal));
        const std::string list = absl::StrJoin(names, ", ");
        keys.push_back(absl::StrCat(
            place_of(table), " ",
            absl::StrReplaceAll(list.substr(0, list.find(')')), {{" DESC", ""}, {"\"", ""}})));
        if (key != table.facts.grouping_key) continue;
        add("EXISTS (SELECT FROM pg_catalog.pg_index WHERE indrelid = $0 AND indisprimary AND '$1 "
            "' || $2 = $3)",
            oid_of(table), place_of(table), kIndexColumns, literal(keys.back()));
      }
    }
    if (keys.empty()) return;
    add("ARRAY(SELECT concat_ws(' ', array_position($0, indrelid), $1) FROM pg_catalog.pg_index "
        "WHERE indrelid = ANY ($0) AND coalesce(indisunique AND indisvalid AND indimmediate AND "
        "indpred IS NULL)) @> $2",
        tables_, kIndexColumns, array_of(keys));
  }

  void add_constraints() {
    Texts not_null;
    for (const GuardedTable& table : request_.tables) {
      if (!table.facts.not_null.empty()) not_null.push_back(name_of(table));
      for (const ForeignKey* key : table.facts.foreign_keys) add_foreign_key(table, *key);
    }
    if (not_null.empty()) return;
    // Since PostgreSQL 18, attnotnull is also set by a constraint that was never validated.
    add("NOT EXISTS (SELECT FROM pg_catalog.pg_constraint WHERE conrelid = ANY ($0::regclass[]) "
        "AND coalesce(contype = 'n' AND NOT convalidated))",
        array_of(not_null));
  }

  void add_foreign_key(const GuardedTable& table, const ForeignKey& key) {
    const GuardedTable& parent =
        *std::ranges::find(request_.tables, key.referenced_table,
                           [](const GuardedTable& each) { return each.table().name; });
    Texts names;
    for (const Ordinal ordinal : key.columns) names.push_back(table.column_name(ordinal));
    const auto names_in = [](std::string_view relation, std::string_view numbers) {
      return absl::Substitute(
          "ARRAY(SELECT attname::text FROM pg_catalog.pg_attribute WHERE attrelid = $0 AND attnum "
          "= ANY ($1) ORDER BY array_position($1, attnum))",
          relation, numbers);
    };
    // A foreign key to a partitioned table also has a constraint for each partition. Those hold
    // only for some rows, so they are excluded.
    add("EXISTS (SELECT FROM pg_catalog.pg_constraint AS k WHERE conrelid = $0 AND confrelid = $1 "
        "AND convalidated AND NOT condeferrable AND $2 = $3 AND $4 = $5 AND NOT EXISTS (SELECT "
        "FROM pg_catalog.pg_constraint WHERE oid = k.conparentid AND conrelid = k.conrelid))",
        oid_of(table), oid_of(parent), names_in("conrelid", "conkey"), array_of(names),
        names_in("confrelid", "confkey"), array_of(key.referenced_columns));
  }

  static void list_signatures(const FunctionFact& function, Texts& signatures) {
    for (const NativeFunction& overload : function.overloads) {
      if (!overload.built_in) signatures.push_back(overload.signature);
    }
  }

  // Checks only for new or changed overloads. If one has been dropped, what the plan assumes still
  // holds for the others.
  void add_functions() {
    Texts names;
    Texts signatures;
    for (const FunctionFact& function : request_.facts.functions) {
      if (function.declared) {
        add("NOT EXISTS (SELECT FROM pg_catalog.pg_proc WHERE proname = $0 AND (prokind <> 'f' OR "
            "proretset OR provolatile > '$1'))",
            literal(function.name),
            std::string_view("isv").substr(std::to_underlying(*function.declared), 1));
        continue;
      }
      names.push_back(function.name);
      list_signatures(function, signatures);
    }
    if (names.empty()) return;
    add("NOT EXISTS (SELECT FROM pg_catalog.pg_proc AS p WHERE proname = ANY ($0) AND coalesce($1 "
        "AND $2))",
        array_of(names), kIsUsers, is_unforeseen(signatures));
  }

  // Returns a condition that holds if the plan did not allow for the user-defined function `p`.
  // Without an import, a function is accepted if it is as well behaved as the built-in ones of its
  // name: of the same kind, not volatile, not set-returning and, if it is scalar, strict.
  std::string is_unforeseen(const Texts& signatures) const {
    if (!request_.has_functions) {
      return absl::StrCat(
          "(provolatile = 'v' OR proretset OR prokind = 'f' AND NOT proisstrict OR prokind <> ALL "
          "(SELECT prokind FROM pg_catalog.pg_proc WHERE proname = p.proname AND NOT ",
          kIsUsers,
          ") "
          "AND p.proname IN (SELECT proname FROM pg_catalog.pg_proc WHERE NOT ",
          kIsUsers, "))");
    }
    if (signatures.empty()) return "TRUE";
    return absl::Substitute("concat_ws(' ', $0) <> ALL ($1)", kFunctionSignature,
                            array_of(signatures));
  }

  void add_operators() {
    Texts symbols;
    Texts signatures;
    for (const FunctionFact& symbol : request_.facts.operators) {
      symbols.push_back(symbol.name);
      list_signatures(symbol, signatures);
    }
    if (symbols.empty()) return;
    const std::string test = is_unforeseen(signatures);
    add("NOT EXISTS (SELECT FROM pg_catalog.pg_operator WHERE $0 AND coalesce(oprname = ANY ($1) "
        "AND $2))",
        kIsUsers, array_of(symbols),
        test == "TRUE" ? "oprcode::oid <> 0"
                       : absl::StrCat("(SELECT ", test,
                                      " FROM pg_catalog.pg_proc AS p WHERE p.oid = oprcode)"));
  }

  const GuardRequest& request_;
  std::string tables_;
  Conditions conditions_;
};

}  // namespace

Guard guard(const GuardRequest& request) {
  // At a higher level of isolation the catalog would be read as it was when the transaction began.
  Conditions settings{"current_setting('transaction_isolation') ^@ 'read'"};
  if (request.is_native) {
    settings.emplace_back("current_setting('standard_conforming_strings') = 'on'");
    settings.emplace_back("current_setting('transform_null_equals') = 'off'");
  }
  // Parsing this CTE takes an ACCESS SHARE lock on each table. It is never run, so it needs no
  // privileges.
  Texts locked;
  for (const GuardedTable& table : request.tables)
    locked.push_back(absl::StrCat(dotted(spelling(), table.name), " AS t", locked.size()));
  const std::string locks = locked.empty() ? ""
                                           : absl::StrCat("WITH locks AS (SELECT FROM ",
                                                          absl::StrJoin(locked, ", "), ")\n");
  // No built-in function raises an error on request, but a failed cast shows its input in the
  // message.
  return {.statement = absl::StrCat(locks, "SELECT WHERE CAST(",
                                    reason_to_refuse(settings, GuardWriter(request).conditions()),
                                    " AS boolean)"),
          .needs_transaction = true};
}

}  // namespace sextant::postgres
