// Binds the calls of a native query. The engine's catalog of functions says whether each is a
// scalar, aggregate, window or set-returning function.

#include <absl/strings/str_cat.h>

#include <algorithm>

#include <absl/container/btree_set.h>
#include "optimizer/catalog/column_type.h"
#include "optimizer/catalog/near_miss.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/sql/bind/binder.h"
#include "optimizer/sql/parse/scanner.h"

namespace sextant::sql {
namespace {

NativeText call_of_one(std::string_view before, std::string_view name, std::string_view after) {
  NativeText text;
  text.append(absl::StrCat(before, name, "("));
  text.add_hole(Cohesion::Loose);
  text.append(absl::StrCat(")", after));
  return text;
}

// The type that Sextant's function would give, or Opaque.
DataType own_result(Resolver resolve, ExprList args) {
  std::vector<DataType> types;
  for (const Expr* arg : args) types.push_back(arg->type);
  const std::optional<Signature> signature = resolve(types);
  return signature && signature->result.id != TypeId::Null ? signature->result : kOpaque;
}

DataType declared_result(const CallFacts& facts) {
  const bool is_known = facts.results.size() == 1 && !facts.results.front().padded;
  return is_known ? facts.results.front().type : kOpaque;
}

// Whether Sextant has a function of this name, which an engine may lack.
bool is_sextants_own(std::string_view name) {
  constexpr std::array kForms{"date", "if", "ifnull", "nvl"};
  return find_scalar_function(name) != nullptr || find_aggregate_function(name) != nullptr ||
         std::ranges::contains(kForms, name);
}

}  // namespace

void Binder::note_function(const ast::Call& call, const CallFacts& facts, FunctionFact fact) {
  constexpr std::array kOnlyUnrepeatable{"clock_timestamp", "gen_random_uuid", "rand", "randn",
                                         "random",          "random_normal",   "uuid", "uuidv4",
                                         "uuidv7"};
  const bool is_harmless = facts.built_in && !fact.declared &&
                           std::ranges::contains(kOnlyUnrepeatable, call.function.text);
  if (facts.volatility == Volatility::Volatile && !is_harmless)
    builder_.facts().note_side_effects();
  if (call.function.text == "current_setting" || call.function.text == "set_config")
    state_.context.keep_original("it uses a setting, which may be one that pins the plan");
  if (call.function.text == "current_query") state_.context.keep_original("it reads its own text");
  fact.name = call.function.text;
  fact.arguments = call.args.size();
  builder_.facts().note_function(std::move(fact));
}

// Rules assume that no operator is volatile, and that a comparison is NULL if an operand is. A
// user-defined operator may break either assumption.
void Binder::note_operators() {
  if (!is_native() || !syntax_.has_user_operators) return;
  // These count even if the text lacks them, since keywords such as LIKE stand for them and rules
  // may introduce them.
  absl::btree_set<std::string_view> symbols{
      "=", "<>", "<", "<=", ">", ">=", "~~", "~~*", "!~~", "!~~*", "~", "!~"};
  Scanner scanner(source_.text, source_.dialect);
  for (Lexeme each = scanner.next(); each.kind != TokenKind::End; each = scanner.next()) {
    const std::string_view text = source_.text.substr(each.begin, each.end - each.begin);
    if (each.kind == TokenKind::Symbol && kOperatorCharacters.contains(text.front()))
      symbols.insert(text);
  }
  PlanContext& context = state_.context;
  const EngineCatalog* imported =
      context.catalog.engine_catalog(source_.dialect, context.settings.database);
  for (const std::string_view symbol : symbols) {
    FunctionFact fact{std::string(symbol)};
    if (imported != nullptr) fact.overloads = imported->find(symbol);
    if (context.notes && !fact.overloads.empty()) context.notes->engine_functions.insert(fact.name);
    const auto is_irregular = [](const NativeFunction& overload) {
      return !overload.strict || overload.volatility == Volatility::Volatile;
    };
    if (std::ranges::any_of(fact.overloads, is_irregular)) {
      context.keep_original(
          absl::StrCat("the database has an operator ", symbol, " that is volatile or takes NULL"));
      builder_.facts().note_side_effects();
    }
    builder_.facts().note_operator(std::move(fact));
  }
}

CallFacts Binder::facts_of(const ast::Call& call, CallPlace place) {
  PlanContext& context = state_.context;
  const EngineCatalog* imported =
      context.catalog.engine_catalog(source_.dialect, context.settings.database);
  if (imported != nullptr) {
    if (std::optional<CallFacts> facts = look_up_call(*imported, call, place)) {
      if (context.notes) context.notes->engine_functions.insert(std::string(call.function.text));
      note_function(call, *facts, {.overloads = imported->find(call.function.text)});
      return *std::move(facts);
    }
  }
  // An engine's catalog does not list the forms that its parser handles, such as COALESCE.
  if (std::optional<CallFacts> facts = look_up_call(engine_->common_functions(), call, place)) {
    note_function(call, *facts, {});
    return *std::move(facts);
  }
  if (const DeclaredFunction* declared = context.catalog.function(call.name);
      declared != nullptr && call.over == nullptr) {
    if (context.notes) context.notes->functions.insert(declared);
    CallFacts facts{.volatility = Volatility::Immutable};
    for (const DeclaredFunction::Overload& overload : declared->overloads)
      facts.volatility = std::max(facts.volatility, overload.volatility);
    note_function(call, facts, {.declared = facts.volatility});
    return facts;
  }
  if (call.schema.empty() &&
      (is_sextants_own(call.name) || find_window_function(call.name) != nullptr))
    throw NeedsTranslation();

  NearMiss near_miss(call.function.text);
  for (const auto& [name, overloads] :
       (imported != nullptr ? *imported : engine_->common_functions()).functions)
    near_miss.consider(name);
  source_.fail(call.function.at,
               absl::StrCat("the function \"", call.function.text,
                            "\" is not known, and might be an aggregate",
                            near_miss.hint().empty()
                                ? "; import from the engine, or declare it with CREATE FUNCTION"
                                : near_miss.hint()),
               ErrorCode::Unimplemented);
}

const Expr* Binder::native_call(const ast::Expr& expr, Block& block) {
  const ast::Call& call = *expr.as<ast::Call>();
  if (call.name == "grouping" || call.name == "grouping_id")
    return native_grouping(call, expr.at, block);
  const CallFacts facts = facts_of(call);
  if (call.over != nullptr) {
    if (!block.clause.windows) reject("a window function is not allowed in ", block.clause.name);
    WindowDraft draft{native_window_call(expr, facts, block)};
    frame_window(call, draft, block);
    return add_window(std::move(draft), expr.at, block);
  }
  if (facts.kind == CallKind::Aggregate) {
    const bool was_in_aggregate = std::exchange(block.in_aggregate, true);
    AggregateDraft draft{native_aggregate(expr, facts, block)};
    block.in_aggregate = was_in_aggregate;
    if (const Expr* mean = mean_from_parts(draft.call, block)) return mean;
    const bool takes_input_order = draft.call.function->depends_on_order && call.order.empty();
    return add_aggregate(std::move(draft), takes_input_order, block);
  }
  if (call.filter != nullptr) reject(call.name, " is not an aggregate, so it takes no FILTER");
  return facts.kind == CallKind::SetReturning ? set_call(expr, facts, block)
                                              : native_expression(expr, facts, block);
}

const Expr* Binder::native_grouping(const ast::Call& call, Offset at, Block& block) {
  if (call.args.empty() && call.name == "grouping_id")
    source_.unsupported(at, "grouping_id without arguments");
  const Expr* bits = grouping_call(call, at, block);
  const std::string_view type =
      call.name == "grouping_id" ? "BIGINT" : engine_->forms().grouping_type;
  if (type.empty()) return bits;
  NativeText text;
  text.append("CAST(");
  text.add_hole(Cohesion::Loose);
  text.append(absl::StrCat(" AS ", type, ")"));
  const ExprList args{&bits, 1};
  NativeTraits traits =
      state_.natives.traits_like(state_.natives.placeholders(args).front(), text, args);
  traits.name = "grouping";
  return state_.natives.call(text, traits, args);
}

// Binds count, sum, min, max or avg of one value. Rules may split these into phases, and may remove
// their DISTINCT.
AggregateCall Binder::simple_aggregate(const AggregateFunction& own, ExprVector args) {
  if (own.trait == AggregateTrait::Count) {
    for (const Expr*& arg : args) arg = coercion_.settle(arg);
    return {.column = exprs_.add_column({.name = own.name, .type = kInt64}),
            .function = &own,
            .args = builder_.arena().copy(args)};
  }
  const Expr* value = args.front() = coercion_.settle(args.front());
  NativeBuilder& natives = state_.natives;
  const NativeText text = call_of_one({}, own.name, {});
  const bool picks = own.trait == AggregateTrait::Pick;
  const DataType type = picks ? value->type : own_result(own.resolve, args);
  const Certainty certainty = type == kOpaque ? Certainty::Guess : certainty_of(value);
  const EngineType* result = picks ? natives.type_among(text, args)
                                   : natives.unnamed_type(text, args, type,
                                                          own.trait == AggregateTrait::Sum
                                                              ? std::min(certainty, Certainty::Kind)
                                                              : Certainty::Guess);
  std::optional<NativeText> combining;
  if (picks) combining = text;
  if (own.trait == AggregateTrait::Sum) {
    if (const std::optional<Wrapping> wrapping = engine_->sum_of_sums(value->type, certainty))
      combining = call_of_one(wrapping->before, own.name, wrapping->after);
  }
  return {.column = exprs_.add_column({.name = own.name, .type = type, .engine_type = result}),
          .function = natives.aggregate(text, own, result, args, combining ? &*combining : nullptr),
          .args = builder_.arena().copy(args)};
}

// Rewrites avg(x) in terms of sum(x) and count(x). An engine's own avg cannot run in two phases, so
// every row would have to move between workers, but its sum and count can. Returns null unless the
// dialect can compute exactly the same avg from those two.
const Expr* Binder::mean_from_parts(const AggregateCall& mean, Block& block) {
  const PlanContext& context = state_.context;
  if (!context.settings.isolates_fragments || context.segments() == 1 ||
      mean.function->trait != AggregateTrait::Average || mean.distinct ||
      mean.args[0]->is_volatile() || (mean.filter != nullptr && mean.filter->is_volatile())) {
    return nullptr;
  }
  const Expr* value = mean.args[0];
  const std::optional<BinaryText> quotient =
      engine_->mean_from_parts(value->type, certainty_of(value));
  if (!quotient) return nullptr;
  ExprVector parts;
  for (const AggregateFunction* function : {&builtin::kSum, &builtin::kCount}) {
    AggregateDraft part{simple_aggregate(*function, {value})};
    part.call.filter = mean.filter;
    parts.push_back(add_aggregate(std::move(part), /*takes_input_order=*/false, block));
  }
  const auto& [before, between, after] = *quotient;
  NativeText text;
  text.append(before);
  text.add_hole(Cohesion::Loose);
  text.append(between);
  text.add_hole(Cohesion::Loose);
  text.append(after);
  ExprVector operands = state_.natives.placeholders(parts);
  for (const Expr*& operand : operands) operand = exprs_.cast(operand, kFloat64);
  const ColumnInfo result = exprs_.info(mean.column);
  return state_.natives.call(
      text,
      {.name = "avg",
       .type = result.type,
       .engine_type = result.engine_type,
       .like = exprs_.cast(exprs_.call(builtin::kDivide, operands), result.type),
       .volatility = Volatility::Immutable,
       .strict = true,
       .can_fail = false},
      parts);
}

AggregateCall Binder::native_aggregate(const ast::Expr& expr, const CallFacts& facts,
                                       Block& block) {
  const ast::Call& call = *expr.as<ast::Call>();
  const AggregateFunction* own = facts.built_in ? find_aggregate_function(call.name) : nullptr;
  constexpr std::array kSimple{"avg", "count", "max", "min", "sum"};
  const bool has_one_value = call.args.size() == 1 &&
                             call.args.front()->as<ast::Row>() == nullptr &&
                             call.args.front()->as<ast::Star>() == nullptr;
  const bool is_simple = own != nullptr && std::ranges::contains(kSimple, call.name) &&
                         (has_one_value || (call.args.empty() && call.name == "count")) &&
                         call.refusal.empty() && call.order.empty() && !call.has_keywords &&
                         !(call.distinct && call.over != nullptr);
  AggregateCall bound;
  if (is_simple) {
    bound = simple_aggregate(*own, bind_all(call.args, block));
    bound.distinct = call.distinct;
  } else {
    Transcript transcript(source_, expr);
    const ExprVector args = bind_holes(transcript, block);
    DataType type = declared_result(facts);
    if (type == kOpaque && own != nullptr && call.refusal.empty())
      type = own_result(own->resolve, args);
    const EngineType* result = state_.natives.unnamed_type(transcript.text(), args, type);
    const AggregateFunction traits{.name = call.function.text,
                                   .depends_on_order = own == nullptr || own->depends_on_order,
                                   .creates_null = true,
                                   .unknown_over_no_rows = !facts.null_over_no_rows};
    bound = {.function = state_.natives.aggregate(transcript.text(), traits, result, args, nullptr),
             .args = builder_.arena().copy(args)};
    bound.column =
        exprs_.add_column({.name = bound.function->name, .type = type, .engine_type = result});
  }
  if (call.filter != nullptr)
    bound.filter = coercion_.condition(bind(*call.filter, block), "FILTER");
  return bound;
}

WindowCall Binder::native_window_call(const ast::Expr& expr, const CallFacts& facts, Block& block) {
  const ast::Call& call = *expr.as<ast::Call>();
  if (facts.kind == CallKind::Aggregate) {
    const AggregateCall plain = native_aggregate(expr, facts, block);
    return {.column = plain.column,
            .aggregate = plain.function,
            .args = plain.args,
            .filter = plain.filter};
  }
  if (call.filter != nullptr) source_.unsupported(expr.at, "FILTER on a window function");
  const WindowFunction* own = facts.built_in ? find_window_function(call.name) : nullptr;
  if (own != nullptr && call.head.size() == 3 && own->resolve({}))
    return builder_.window_call(*own, {});

  Transcript transcript(source_, expr);
  const ExprVector args = bind_holes(transcript, block);
  const NativeText& text = transcript.text();
  const bool gives_argument =
      own != nullptr && own->kind != WindowKind::Ntile && !args.empty() && !call.args.empty() &&
      transcript.holes().front() == call.args.front() && call.args.size() <= 2;
  DataType type = gives_argument ? args.front()->type : declared_result(facts);
  if (type.id == TypeId::Null) type = kOpaque;
  const EngineType* result = gives_argument
                                 ? state_.natives.type_among(text, ExprList(args).first(1))
                                 : state_.natives.unnamed_type(text, args, type);
  // NthValue is the kind about which rules assume the least.
  const WindowFunction traits{.name = builder_.arena().copy_text(call.function.text),
                              .kind = WindowKind::NthValue};
  return {.column = exprs_.add_column({.name = traits.name, .type = type, .engine_type = result}),
          .function = state_.natives.window_function(text, traits, result, args),
          .args = builder_.arena().copy(args)};
}

}  // namespace sextant::sql
