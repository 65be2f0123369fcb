#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>

#include "optimizer/functions/registry.h"
#include "optimizer/substrait/literals.h"
#include "optimizer/substrait/names.h"
#include "optimizer/substrait/reader.h"
#include "optimizer/types/decimal.h"

namespace sextant::substrait {
namespace {

using namespace std::string_view_literals;

constexpr std::array kStandardExtensions{"aggregate_approx"sv,   "aggregate_decimal_output"sv,
                                         "aggregate_generic"sv,  "arithmetic"sv,
                                         "arithmetic_decimal"sv, "boolean"sv,
                                         "comparison"sv,         "datetime"sv,
                                         "logarithmic"sv,        "rounding"sv,
                                         "rounding_decimal"sv,   "string"sv};

// The values of function options that Sextant can honour. A row with an empty function applies to
// every function.
struct OptionChoice {
  std::string_view function;
  std::string_view option;
  std::string_view value;
};

constexpr auto kOptionChoices = std::to_array<OptionChoice>({
    {"", "overflow", "error"},
    {"", "on_division_by_zero", "error"},
    {"", "on_domain_error", "error"},
    {"", "on_log_zero", "error"},
    {"", "case_sensitivity", "case_sensitive"},
    {"", "distribution", "sample"},
    {"", "distribution", "population"},
    {"like", "case_sensitivity", "case_insensitive"},
    {"round", "rounding", "tie_away_from_zero"},
    {"add", "rounding", "tie_to_even"},
    {"subtract", "rounding", "tie_to_even"},
    {"multiply", "rounding", "tie_to_even"},
    {"divide", "rounding", "tie_to_even"},
    {"modulus", "division_type", "truncate"},
    {"concat", "null_handling", "ignore_nulls"},
    {"concat", "null_handling", "accept_nulls"},
    {"substring", "negative_start", "left_of_beginning"},
    {"extract", "indexing", "one"},
    {"any_value", "ignore_nulls", "true"},
});

// DataFusion's names for SQL's operators.
struct OperatorName {
  std::string_view name;
  std::string_view sql;
};

constexpr auto kOperatorNames = std::to_array<OperatorName>(
    {{"str_concat", "||"}, {"negative", "negate"}, {"regex_match", "~"}, {"regex_imatch", "~*"}});

// Whether the extension is a standard one. It may be named by a URI, either
// "/functions_string.yaml" or a full address, or by a URN such as
// "extension:io.substrait:functions_string".
bool is_standard(std::string_view extension) {
  if (!extension.starts_with(kStandardOwner) && !absl::ConsumeSuffix(&extension, ".yaml"))
    return false;
  extension.remove_prefix(extension.find_last_of("/:") + 1);
  return absl::ConsumePrefix(&extension, "functions_") &&
         std::ranges::contains(kStandardExtensions, extension);
}

// The first of the producer's preferences that can be honoured, or nothing.
std::string_view chosen(std::string_view function, const v1::FunctionOption& option) {
  for (const std::string& preference : option.preference()) {
    for (const OptionChoice& choice : kOptionChoices) {
      if ((choice.function.empty() || choice.function == function) &&
          absl::EqualsIgnoreCase(choice.option, option.name()) &&
          absl::EqualsIgnoreCase(choice.value, preference)) {
        return choice.value;
      }
    }
  }
  return {};
}

// Whether to cast a call's result to the type that the plan declares. Producers often declare a
// type that is too narrow for the original SQL, or plainly wrong. So it is used only if it is
// another form of the same value.
bool takes_declared_type(DataType computed, DataType declared) {
  if (declared.is_integer()) return computed.id == TypeId::Decimal && computed.scale == 0;
  if (declared == kFloat64) return computed.is_numeric();
  return declared == kDate && computed == kTimestamp;
}

}  // namespace

void Reader::declare_functions() {
  absl::flat_hash_map<uint32_t, std::string_view> uris;
  absl::flat_hash_map<uint32_t, std::string_view> urns;
  for (const auto& uri : plan_.extension_uris()) uris[uri.extension_uri_anchor()] = uri.uri();
  for (const auto& urn : plan_.extension_urns()) urns[urn.extension_urn_anchor()] = urn.urn();
  for (const v1::Declaration& declaration : plan_.extensions()) {
    if (!declaration.has_extension_function()) continue;
    const v1::Declaration::Function& function = declaration.extension_function();
    const std::string_view urn = urns[function.extension_urn_reference()];
    Function entry{absl::AsciiStrToLower(function.name().substr(0, function.name().find(':'))),
                   urn.empty() ? uris[function.extension_uri_reference()] : urn};
    const auto [known, is_new] = functions_.try_emplace(function.function_anchor(), entry);
    if (!is_new && known->second.name != entry.name)
      malformed("two functions have the anchor ", function.function_anchor());
  }
}

Reader::Call Reader::named_call(uint32_t anchor,
                                const Repeated<v1::FunctionOption>& options) const {
  const auto declared = functions_.find(anchor);
  if (declared == functions_.end()) malformed("no function is declared with the anchor ", anchor);
  const auto& [name, extension] = declared->second;
  const bool standard = is_standard(extension);
  // DataFusion names no extension, and DuckDB only the folder of the standard ones.
  const bool is_ours = extension == kSextantExtension;
  if (!standard && !is_ours && !extension.empty() && !extension.ends_with("/extensions/")) {
    unsupported("the function \"", name, "\" of the extension ", extension);
  }
  for (const v1::FunctionOption& option : options) {
    if (option.preference().empty() || !chosen(name, option).empty()) continue;
    unsupported(name, " with ", option.name(), " set to ", option.preference(0));
  }
  return {.name = name, .standard = standard, .is_ours = is_ours, .options = &options};
}

std::string_view Reader::option(const Call& call, std::string_view name) {
  for (const v1::FunctionOption& option : *call.options) {
    if (absl::EqualsIgnoreCase(option.name(), name)) return chosen(call.name, option);
  }
  return {};
}

const Expr* Reader::scalar_function(const v1::ScalarFunction& function, Input& input) {
  Call call = call_of(function, input);
  if (!call.enums.empty() && call.name != "extract")
    unsupported(call.name, " with the argument ", call.enums.front());
  if (call.is_ours) {
    const Expr* result = sql_function(call);
    return coercion_.cast(result, read_type(function.output_type()));
  }
  // DataFusion passes NULL as the escape character if the query names none.
  if (call.name.ends_with("like") && call.args.size() == 3 && call.args.back()->is_null())
    call.args.pop_back();
  if (const Expr* result = built_in(call, input)) return result;

  const bool is_declared = function.output_type().kind_case() != v1::Type::KIND_NOT_SET;
  const DataType declared = is_declared ? read_type(function.output_type()) : DataType{};
  const Expr* result = nullptr;
  if (call.name == "extract") {
    result = extract(call);
  } else {
    // built_in() has handled the concat that propagates NULL, so this one skips NULLs.
    const ScalarFunction* known = call.name == "concat" ? find_scalar_function("concat")
                                                        : find_substrait_scalar_function(call.name);
    if (known == nullptr && call.standard) unsupported("the function \"", call.name, "\"");
    if (option(call, "case_sensitivity") == "case_insensitive")
      known = find_scalar_function("ilike");
    const bool whole_numbers =
        std::ranges::all_of(call.args, [](const Expr* arg) { return arg->type.is_integer(); });
    if (known == &builtin::kDivide && whole_numbers && declared.is_numeric() &&
        !declared.is_integer()) {
      for (const Expr*& arg : call.args)
        arg = coercion_.cast(arg, declared.is_float() ? kFloat64 : as_decimal(arg->type));
    }
    result = known != nullptr ? coercion_.call(*known, call.args) : sql_function(call);
  }
  return takes_declared_type(result->type, declared) ? coercion_.cast(result, declared) : result;
}

const Expr* Reader::sql_function(const Call& call) {
  const auto* alias = std::ranges::find(kOperatorNames, call.name, &OperatorName::name);
  if (const ScalarFunction* known =
          find_scalar_function(alias != kOperatorNames.end() ? alias->sql : call.name)) {
    return coercion_.call(*known, call.args);
  }
  const DeclaredFunction* declared = context_.catalog.function(call.name);
  if (declared == nullptr) unsupported("the function \"", call.name, "\"");
  if (context_.notes) context_.notes->functions.insert(declared);
  return coercion_.call(*declared, call.args, builder_.arena());
}

// Reads a function that the logical plan has its own expression for, such as a comparison or AND.
// Returns nullptr for any other.
const Expr* Reader::built_in(Call& call, Input& input) {
  const std::string_view name = call.name;
  ExprVector& args = call.args;
  const auto arg = [&](size_t index, size_t count) {
    if (args.size() != count) malformed(name, " takes ", count, " arguments, not ", args.size());
    return args[index];
  };
  for (const auto& [spelling, op] : kComparisonNames) {
    if (name == spelling) return coercion_.compare(op, arg(0, 2), arg(1, 2));
  }
  if (name == "and" || name == "or" || name == "not" || name == "xor" || name == "and_not") {
    for (const Expr*& term : args) term = coercion_.condition(term, name);
    if (name == "not") return exprs_.negation(arg(0, 1));
    if (name == "xor") return exprs_.compare(Comparison::NotEqual, arg(0, 2), arg(1, 2));
    if (name == "and_not")
      return exprs_.conjunction(std::array{arg(0, 2), exprs_.negation(arg(1, 2))});
    return name == "and" ? exprs_.conjunction(args) : exprs_.disjunction(args);
  }
  if (name == "between") {
    const Expr* value = input.draft.once(arg(0, 3));
    return exprs_.conjunction(
        std::array{coercion_.compare(Comparison::GreaterOrEqual, value, args[1]),
                   coercion_.compare(Comparison::LessOrEqual, value, args[2])});
  }
  if (name == "nullif") return coercion_.null_if(input.draft.once(arg(0, 2)), arg(1, 2));
  if (name == "coalesce" && !args.empty()) return coercion_.coalesce(args);
  // Without the option ignore_nulls, the standard concat propagates NULL like SQL's ||, from which
  // producers generate it.
  if (name == "concat" && call.standard && !args.empty() &&
      option(call, "null_handling") != "ignore_nulls") {
    return std::ranges::fold_left(
        args | std::views::drop(1), args.front(), [&](const Expr* text, const Expr* next) {
          return coercion_.call(*find_scalar_function("||"), std::array{text, next});
        });
  }

  std::string_view test = name;
  const bool negated = absl::ConsumePrefix(&test, "is_not_");
  if (!negated && !absl::ConsumePrefix(&test, "is_")) return nullptr;
  const Expr* result = nullptr;
  if (test == "null" || test == "unknown") result = exprs_.is_null(arg(0, 1));
  if (test == "true" || test == "false") result = coercion_.is_truth(arg(0, 1), test == "true");
  return negated && result != nullptr ? exprs_.negation(result) : result;
}

const Expr* Reader::extract(const Call& call) {
  if (call.enums.empty() || call.args.size() != 1) unsupported("this form of extract");
  const auto* part = std::ranges::find(kDatePartNames, absl::AsciiStrToUpper(call.enums.front()),
                                       &DatePartName::name);
  if (part == kDatePartNames.end()) unsupported("extracting ", call.enums.front());
  if (call.enums.size() > 1 && call.enums.back() != "one")
    unsupported("extract counting from ", call.enums.back());
  const Expr* name = exprs_.literal(Value::string(std::string(part->sql)));
  const Expr* value =
      coercion_.call(extract_function(part->sql), std::array{name, call.args.front()});
  return value->type.scale == 0 ? value
                                : coercion_.call(*find_scalar_function("floor"), {&value, 1});
}

}  // namespace sextant::substrait
