#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "optimizer/dialects/duckdb/duckdb.h"
#include "optimizer/dialects/expression_names.h"

namespace sextant::duckdb {
namespace {

namespace ast = sql::ast;

// The keywords that duckdb_keywords() lists. DuckDB quotes them in a column's name, as in
// max("value").
constexpr std::string_view kKeywords =
    "abort absolute access action add admin after aggregate all also alter always analyse analyze "
    "and anti any array as asc asof assertion assignment asymmetric at attach attribute "
    "authorization backward before begin between bigint binary bit boolean both by cache call "
    "called cascade cascaded case cast catalog centuries century chain char character "
    "characteristics check checkpoint class close cluster coalesce collate collation column "
    "columns comment comments commit committed compression concurrently configuration conflict "
    "connection constraint constraints content continue conversion copy cost create cross csv "
    "cube current cursor cycle data database day days deallocate dec decade decades decimal "
    "declare default defaults deferrable deferred definer delete delimiter delimiters depends "
    "desc describe detach dictionary disable discard distinct do document domain double drop each "
    "else enable encoding encrypted end enum error escape event except exclude excluding "
    "exclusive execute exists explain export export_state extension extensions external extract "
    "false family fetch filter first float following for force foreign forward freeze from full "
    "function functions generated glob global grant granted group grouping grouping_id groups "
    "handler having header hold hour hours identity if ignore ilike immediate immutable implicit "
    "import in include including increment index indexes inherit inherits initially inline inner "
    "inout input insensitive insert install instead int integer intersect interval into invoker "
    "is isnull isolation join json key label lambda language large last lateral leading leakproof "
    "left level like limit listen load local location lock locked logged macro map mapping match "
    "matched materialized maxvalue merge method microsecond microseconds millennia millennium "
    "millisecond milliseconds minute minutes minvalue mode month months move name names national "
    "natural nchar new next no none not nothing notify notnull nowait null nullif nulls numeric "
    "object of off offset oids old on only operator option options or order ordinality others out "
    "outer over overlaps overlay overriding owned owner parallel parser partial partition "
    "partitioned passing password percent persistent pivot pivot_longer pivot_wider placing plans "
    "policy position positional pragma preceding precision prepare prepared preserve primary "
    "prior privileges procedural procedure program publication qualify quarter quarters quote "
    "range read real reassign recheck recursive ref references referencing refresh reindex "
    "relative release rename repeatable replace replica reset respect restart restrict returning "
    "returns revoke right role rollback rollup row rows rule sample savepoint schema schemas "
    "scope scroll search second seconds secret security select semi sequence sequences "
    "serializable server session set setof sets share show similar simple skip smallint snapshot "
    "some sorted source sql stable standalone start statement statistics stdin stdout storage "
    "stored strict strip struct subscription substring summarize symmetric sysid system table "
    "tables tablesample tablespace target temp template temporary text then ties time timestamp "
    "to trailing transaction transform treat trigger trim true truncate trusted try_cast type "
    "types unbounded uncommitted unencrypted union unique unknown unlisten unlogged unpack "
    "unpivot until update use user using vacuum valid validate validator value values varchar "
    "variable variadic varying verbose version view views virtual volatile week weeks when where "
    "whitespace window with within without work wrapper write xml xmlattributes xmlconcat "
    "xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable "
    "year years yes zone ";

std::string quoted_if_needed(std::string_view name) {
  static const absl::flat_hash_set<std::string_view> kWords = absl::StrSplit(kKeywords, ' ');
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  const bool is_bare = std::ranges::all_of(name, is_plain) && !absl::ascii_isdigit(name.front()) &&
                       !kWords.contains(absl::AsciiStrToLower(name));
  return is_bare ? std::string(name) : spelling().name(name);
}

class DuckDbNamer final : public ExpressionNamer {
  std::string column(const ast::ColumnRef& column) override {
    return absl::StrJoin(column.path, ".", [](std::string* out, const ast::Name& part) {
      *out += quoted_if_needed(part.written);
    });
  }

  std::string string(std::string_view text) override { return absl::StrCat("'", text, "'"); }

  std::string call(const ast::Call& call) override {
    const std::string_view name = call.function.text;
    if (name == "count" && call.args.empty()) return "count_star()";
    // DuckDB's parser rewrites these calls into other forms, so their names are not predicted.
    constexpr std::array kRewritten{"date", "grouping", "grouping_id", "if", "ifnull", "try"};
    if (call.star || call.args.empty() || std::ranges::contains(kRewritten, name)) return unknown();
    return absl::StrCat(name == "coalesce" ? "COALESCE" : quoted_if_needed(name),
                        call.distinct ? "(DISTINCT " : "(", listed(call.args, ", "), ")");
  }

  std::string choice(const ast::Case& node) override {
    std::string text = "CASE ";
    for (size_t i = 0; i < node.branches.size(); i += 2) {
      absl::StrAppend(&text, " WHEN (", text_of(*node.branches[i]), ") THEN (",
                      text_of(*node.branches[i + 1]), ")");
    }
    return absl::StrCat(text, " ELSE ",
                        node.otherwise != nullptr ? text_of(*node.otherwise) : "NULL", " END");
  }

  std::string cast(const ast::Cast& /*node*/) override { return unknown(); }
};

}  // namespace

std::optional<std::string> column_name(const ast::Expr& expr, ColumnLookup lookup) {
  const auto* column = expr.as<ast::ColumnRef>();
  if (column == nullptr) return DuckDbNamer().name_of(expr);
  const std::optional<ColumnInfo> found = lookup(*column);
  return std::string(found ? found->name : column->path.back().written);
}

}  // namespace sextant::duckdb
