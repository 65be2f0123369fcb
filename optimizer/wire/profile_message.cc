#include "optimizer/wire/profile_message.h"

#include <absl/strings/str_cat.h>

#include <array>
#include <utility>

#include "optimizer/dialects/dialect.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

using SettingMessages = google::protobuf::RepeatedPtrField<v1::Profile::SessionSetting>;

// In the order of Profile.Capability, from 1.
constexpr std::array kCapabilities{
    &EngineProfile::hash_join,       &EngineProfile::merge_join,
    &EngineProfile::lookup_join,     &EngineProfile::index_scan,
    &EngineProfile::hash_aggregate,  &EngineProfile::stream_aggregate,
    &EngineProfile::runtime_filters, &EngineProfile::top_k_bounds,
    &EngineProfile::full_join,       &EngineProfile::mark_join,
    &EngineProfile::single_join,     &EngineProfile::semi_join_builds_left,
    &EngineProfile::window,          &EngineProfile::spool,
    &EngineProfile::recursion};
static_assert(kCapabilities.size() == v1::Profile::Capability_MAX);

constexpr auto kOperatorKinds = std::to_array<std::pair<const char*, double OperatorWeights::*>>({
    {"scan", &OperatorWeights::scan},
    {"compute", &OperatorWeights::compute},
    {"join", &OperatorWeights::join},
    {"lookup", &OperatorWeights::lookup},
    {"aggregate", &OperatorWeights::aggregate},
    {"sort", &OperatorWeights::sort},
    {"spool", &OperatorWeights::spool},
    {"motion", &OperatorWeights::motion},
});

double OperatorWeights::* operator_kind_named(const std::string& name) {
  for (const auto& [kind, weight] : kOperatorKinds) {
    if (name == kind) return weight;
  }
  throw Error(ErrorCode::InvalidArgument,
              absl::StrCat("there is no kind of operator \"", name, "\""));
}

void write_session_settings(const std::vector<SessionSetting>& settings, SettingMessages& out) {
  for (const SessionSetting& setting : settings) {
    v1::Profile::SessionSetting& message = *out.Add();
    message.set_apply(setting.apply);
    message.set_restore(setting.restore);
  }
}

std::vector<SessionSetting> read_session_settings(const SettingMessages& messages) {
  std::vector<SessionSetting> settings;
  for (const v1::Profile::SessionSetting& message : messages) {
    settings.push_back({message.apply(), message.restore()});
  }
  return settings;
}

void write_sql_target(const SqlTarget& target, v1::Profile::SqlTarget& out) {
  out.set_dialect(name_of(target.dialect));
  write_session_settings(target.pin_joins, *out.mutable_pin_joins());

  const OwnOptimizer& own = target.own_optimizer;
  out.mutable_own_rules()->Assign(own.rules.begin(), own.rules.end());
  out.set_own_reorder_limit(own.reorder_limit);
  out.set_unnests_subqueries(own.unnests_subqueries);
  out.set_gain_needed(own.gain_needed);
}

SqlTarget read_sql_target(const v1::Profile::SqlTarget& message) {
  const std::optional<DialectId> dialect = find_dialect(message.dialect());
  if (!dialect) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("there is no dialect \"", message.dialect(),
                             "\"; SQL is written for postgres, duckdb, datafusion and spark"));
  }
  if (dialect_of(*dialect).target() == nullptr) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("the dialect cannot be ", message.dialect(), ": it is only read"));
  }
  return {*dialect,
          read_session_settings(message.pin_joins()),
          {std::vector(message.own_rules().begin(), message.own_rules().end()),
           message.own_reorder_limit(), message.unnests_subqueries(),
           message.gain_needed() != 0 ? message.gain_needed() : 1}};
}

}  // namespace

void write_profile(const EngineProfile& profile, v1::Profile& out) {
  out.set_name(profile.name);
  out.set_segments(profile.segments);
  out.set_segment_memory(profile.segment_memory);
  out.set_hash_family(profile.hash_family);
  out.set_integers_hash_alike(profile.integers_hash_alike);
  out.set_compares_strings_by_bytes(profile.compares_strings_by_bytes);
  v1::Profile::Weights& weights = *out.mutable_weights();
  weights.set_cpu(profile.weights.cpu);
  weights.set_memory(profile.weights.memory);
  weights.set_disk(profile.weights.disk);
  weights.set_network(profile.weights.network);
  weights.set_motion_startup(profile.weights.motion_startup);
  for (const auto& [kind, weight] : kOperatorKinds) {
    (*weights.mutable_operators())[kind] = profile.weights.operators.*weight;
  }
  for (size_t i = 0; i < kCapabilities.size(); ++i) {
    if (profile.*kCapabilities[i])
      out.add_capabilities(static_cast<v1::Profile::Capability>(i + 1));
  }
  out.mutable_disabled_rules()->Assign(profile.disabled_rules.begin(),
                                       profile.disabled_rules.end());
  if (profile.sql) write_sql_target(*profile.sql, *out.mutable_sql());
}

EngineProfile read_profile(const v1::Profile& message) {
  EngineProfile profile{
      .name = message.name(),
      .hash_family = message.hash_family().empty() ? message.name() : message.hash_family(),
      .integers_hash_alike = message.integers_hash_alike(),
      .compares_strings_by_bytes = message.compares_strings_by_bytes(),
      .disabled_rules =
          std::vector(message.disabled_rules().begin(), message.disabled_rules().end())};
  if (message.segments() != 0) profile.segments = message.segments();
  if (message.segment_memory() != 0) profile.segment_memory = message.segment_memory();
  if (message.has_weights()) {
    const v1::Profile::Weights& weights = message.weights();
    profile.weights = {weights.cpu(), weights.memory(), weights.disk(), weights.network()};
    if (weights.motion_startup() != 0) profile.weights.motion_startup = weights.motion_startup();
    for (const auto& [kind, weight] : weights.operators()) {
      profile.weights.operators.*operator_kind_named(kind) = weight;
    }
  }
  for (const auto capability : kCapabilities) profile.*capability = false;
  for (const int capability : message.capabilities()) {
    if (capability < 1 || std::cmp_greater(capability, kCapabilities.size())) {
      throw Error(ErrorCode::InvalidArgument, absl::StrCat("there is no capability ", capability));
    }
    profile.*kCapabilities[capability - 1] = true;
  }
  if (message.has_sql()) profile.sql = read_sql_target(message.sql());
  return profile;
}

}  // namespace sextant
