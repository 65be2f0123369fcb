#include "server/planning/dump.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/util/json_util.h>

#include <cmath>
#include <map>

#include <re2/re2.h>
#include "optimizer/catalog/definition.h"
#include "optimizer/explain/plan_text.h"
#include "optimizer/planner/planner.h"
#include "optimizer/wire/catalog_message.h"
#include "optimizer/wire/engine_catalog_message.h"
#include "optimizer/wire/profile_message.h"
#include "optimizer/wire/statistics_message.h"
#include "server/planning/fragment_rendering.h"
#include "server/planning/stages.h"
#include "server/request.h"
#include "sextant/store/v1/files.pb.h"
#include "statsstore/store/format.h"

namespace sextant::server {
namespace {

using store::v1::Dump;

constexpr uint32_t kDumpFormat = 1;

// Returns, by id, the query's tables and those that their foreign keys refer to. Estimates for a
// foreign key use the row count of the referenced table.
std::map<uint64_t, std::shared_ptr<const Table>> touched_tables(const PlanContext& context) {
  std::map<uint64_t, std::shared_ptr<const Table>> tables;
  const auto add = [&](const QualifiedName& name) {
    if (const auto table = context.catalog.find(name).table) tables[table->id] = table;
  };
  for (const std::shared_ptr<const Table>& table : context.builder.tables()) {
    add(table->name);
    for (const ForeignKey& key : table->foreign_keys) add(key.referenced_table);
  }
  return tables;
}

void dump_table(const Table& table, bool with_values, Dump& dump) {
  Dump::Entry& entry = *dump.add_tables();
  write_stored_table(table, *entry.mutable_table());
  if (!table.statistics) return;
  TableStatistics statistics = *table.statistics;
  if (!with_values && remove_values(statistics)) dump.set_values_left_out(true);
  write_statistics(statistics, table, *entry.mutable_statistics());
  entry.set_revision(statistics.revision);
  if (!statistics.report) return;
  entry.set_reported_rows(statistics.report->rows);
  entry.set_reported_at(statistics.report->at);
  entry.set_report_is_net(statistics.report->is_net);
}

void require_count(double rows) {
  if (!std::isfinite(rows) || rows < 0)
    throw Error(ErrorCode::InvalidArgument, "a count of rows is impossible");
}

Table undump_table(const Dump::Entry& entry) {
  Table table = read_stored_table(entry.table());
  validate(table);
  if (!entry.has_statistics()) return table;
  TableStatistics statistics = read_statistics(entry.statistics(), table);
  validate(statistics, table);
  statistics.revision = entry.revision();
  require_count(entry.reported_rows());
  if (entry.has_reported_rows())
    statistics.report = {entry.reported_rows(), entry.reported_at(), entry.report_is_net()};
  table.statistics = std::make_shared<const TableStatistics>(std::move(statistics));
  return table;
}

PlanningInputs inputs_of(const Dump& dump) {
  Snapshot catalog;
  for (const Dump::Entry& entry : dump.tables()) {
    catalog = catalog.with({.table = std::make_shared<const Table>(undump_table(entry))});
  }
  for (const v1::View& view : dump.views()) {
    catalog = catalog.with({.view = std::make_shared<const View>(read_view(view))});
  }
  for (const v1::Function& message : dump.functions()) {
    const DeclaredFunction function = read_function(message);
    validate(function);
    catalog = catalog.with_function(function);
  }
  if (dump.has_engine_catalog())
    catalog = catalog.with_engine_catalog(read_engine_catalog(dump.engine_catalog()));
  PlanningInputs inputs{.catalog = catalog.at_version(dump.catalog_version()),
                        .profile = read_profile(dump.profile()),
                        .settings = read_settings(dump.request().settings()),
                        // The query has already passed the server's limits, whatever they were.
                        .limits = {.nesting = Limits::kHighestNesting}};
  inputs.settings.isolates_fragments = asks_for_fragment_queries(dump.request());
  check_profile(inputs.profile);
  for (const auto& [fingerprint, rows] : dump.learned_rows()) require_count(rows);
  inputs.learned_rows =
      std::make_shared<const LearnedRows>(dump.learned_rows().begin(), dump.learned_rows().end());
  return inputs;
}

std::string outcome_of(const Dump& dump, const PlanContext& original) {
  PlanningInputs inputs = inputs_of(dump);
  inputs.limits = original.inputs.limits;
  inputs.check_cancelled = original.check_cancelled;
  PlanContext context(std::move(inputs));
  try {
    StageClock clock;
    return render_text(context, plan_query(context, read_query(context, dump.request(), clock)));
  } catch (const Error& error) {
    context.check_cancelled();
    return error.what();
  }
}

}  // namespace

std::string effect_of_values(std::string outcome, std::string without_values) {
  static const RE2 kFigures(R"( +rows=\S+ width=\S+ cost=\S+)");
  for (std::string* text : {&outcome, &without_values}) RE2::GlobalReplace(text, kFigures, "");
  return absl::StrCat(
      "the dump has no values from users' data, and so gives ",
      outcome == without_values ? "the same plan with other estimates" : "another plan");
}

void write_dump(const PlanContext& context, const v1::PlanRequest& request,
                std::string_view outcome, bool with_values, v1::PlanResponse& response) {
  Dump dump;
  dump.set_format(kDumpFormat);
  dump.set_catalog_version(context.catalog.version());
  v1::PlanRequest& kept = *dump.mutable_request() = request;
  // These renderings are kept because they affect how the query is bound and planned.
  kept.clear_renderings();
  for (const v1::Rendering rendering :
       {v1::RENDERING_SQL, v1::RENDERING_SQL_REWRITE_ONLY, v1::RENDERING_SUBSTRAIT,
        v1::RENDERING_FRAGMENT_SQL, v1::RENDERING_FRAGMENT_SUBSTRAIT}) {
    if (asks_for(request, rendering)) kept.add_renderings(rendering);
  }
  kept.clear_what_if();
  kept.clear_measuring();
  (*kept.mutable_settings())["now"] =
      Value::integer(kTimestampTz, context.settings.now).to_string();
  for (const std::string_view line : absl::StrSplit(outcome, '\n')) dump.add_plan(line);
  write_profile(context.profile, *dump.mutable_profile());
  for (const auto& [id, table] : touched_tables(context))
    dump_table(context.described(*table), with_values, dump);
  const PlanNotes& notes = *context.notes;
  for (const View* view : notes.views) write_view(*view, *dump.add_views());
  for (const DeclaredFunction* function : notes.functions)
    write_function(*function, *dump.add_functions());
  const Settings& settings = context.settings;
  if (const EngineCatalog* imported =
          context.catalog.engine_catalog(settings.dialect, settings.database)) {
    EngineCatalog called{.dialect = imported->dialect, .database = imported->database};
    for (const std::string& name : notes.engine_functions)
      called.functions[name] = imported->functions.at(name);
    write_engine_catalog(called, *dump.mutable_engine_catalog());
  }
  dump.mutable_learned_rows()->insert(notes.learned_rows.begin(), notes.learned_rows.end());

  const std::string replayed =
      dump.values_left_out() ? outcome_of(dump, context) : std::string(outcome);
  if (replayed != outcome) {
    dump.set_plan_differs(true);
    response.add_warnings(effect_of_values(std::string(outcome), replayed));
  }
  const absl::Status status = google::protobuf::util::MessageToJsonString(
      dump, response.mutable_dump(), {.add_whitespace = true});
  if (!status.ok()) throw Error(ErrorCode::Internal, status.ToString());
}

Problem read_dump(std::string_view json) {
  const auto damaged = [](std::string_view why) {
    return Error(ErrorCode::InvalidArgument,
                 absl::StrCat("the dump is damaged, or is none: ", why));
  };
  Dump dump;
  // The first parse ignores unknown fields, so that a newer format is not mistaken for damage.
  absl::Status status =
      google::protobuf::util::JsonStringToMessage(json, &dump, {.ignore_unknown_fields = true});
  if (status.ok() && dump.format() > kDumpFormat) {
    throw Error(ErrorCode::FailedPrecondition,
                absl::StrCat("the dump has format ", dump.format(), " and this build reads up to ",
                             kDumpFormat, "; use a newer one"));
  }
  dump.Clear();
  status = google::protobuf::util::JsonStringToMessage(json, &dump);
  if (!status.ok()) throw damaged(status.message());
  if (dump.format() == 0 || !dump.has_request())
    throw damaged("it lacks its format or its request");
  try {
    return {inputs_of(dump), dump.request(), absl::StrJoin(dump.plan(), "\n"), dump.plan_differs()};
  } catch (const Error& error) {
    throw damaged(error.what());
  }
}

}  // namespace sextant::server
