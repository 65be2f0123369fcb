#include "optimizer/catalog/settings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "optimizer/catalog/near_miss.h"
#include "optimizer/types/error.h"
#include "optimizer/types/value.h"

namespace sextant {
namespace {

constexpr uint32_t kMaxBatchRows = 65'536;
constexpr uint64_t kMaxJoinBudget = 10'000'000;

template <typename Number>
Number number_between(std::string_view text, Number least, Number most) {
  Number number = 0;
  if (!absl::SimpleAtoi(text, &number) || number < least || number > most) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("expected a whole number from ", least, " to ", most));
  }
  return number;
}

std::vector<std::string> name_list(std::string_view text) {
  std::vector<std::string> names;
  for (const std::string_view name : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    names.emplace_back(absl::StripAsciiWhitespace(name));
  }
  return names;
}

int place_among(std::string_view text, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, absl::AsciiStrToLower(text));
  if (found == names.end()) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("expected one of ", absl::StrJoin(names, ", ")));
  }
  return static_cast<int>(found - names.begin());
}

int choice(std::string_view text, std::initializer_list<std::string_view> names) {
  return place_among(text, names);
}

struct Setting {
  std::string_view name;
  void (*set)(Settings& settings, std::string_view text);
};

constexpr std::array kSettings = std::to_array<Setting>({
    {"batch_rows",
     [](Settings& settings, std::string_view text) {
       settings.batch_rows = number_between(text, 1U, kMaxBatchRows);
     }},
    {"cost_seed",
     [](Settings& settings, std::string_view text) {
       settings.cost_seed = number_between<uint64_t>(text, 0, std::numeric_limits<uint64_t>::max());
     }},
    {"plan_cache",
     [](Settings& settings, std::string_view text) {
       settings.plan_cache = Value::parse(kBool, text).as_bool();
     }},
    {"cost_trace",
     [](Settings& settings, std::string_view text) {
       settings.cost_trace = Value::parse(kBool, text).as_bool();
     }},
    {"database", [](Settings& settings, std::string_view text) { settings.database = text; }},
    {"dialect",
     [](Settings& settings, std::string_view text) {
       settings.dialect = static_cast<DialectId>(place_among(text, kDialectNames));
     }},
    {"disabled_rules",
     [](Settings& settings, std::string_view text) {
       settings.disabled_rules = name_list(absl::AsciiStrToLower(text));
     }},
    {"exact_names",
     [](Settings& settings, std::string_view text) {
       settings.exact_names = Value::parse(kBool, text).as_bool();
     }},
    {"feedback",
     [](Settings& settings, std::string_view text) {
       settings.feedback = static_cast<FeedbackMode>(choice(text, {"off", "use", "learn"}));
     }},
    {"join_budget",
     [](Settings& settings, std::string_view text) {
       settings.join_budget = number_between<uint64_t>(text, 0, kMaxJoinBudget);
     }},
    {"keep_parameters",
     [](Settings& settings, std::string_view text) {
       settings.keep_parameters = Value::parse(kBool, text).as_bool();
     }},
    {"now",
     [](Settings& settings, std::string_view text) {
       settings.now = Value::parse(kTimestampTz, text).as_integer();
     }},
    {"operator_memory",
     [](Settings& settings, std::string_view text) {
       settings.operator_memory = number_between<uint64_t>(text, 1, UINT64_MAX);
     }},
    {"parameter_names",
     [](Settings& settings, std::string_view text) { settings.parameter_names = name_list(text); }},
    {"pin_database",
     [](Settings& settings, std::string_view text) {
       settings.pin_database = Value::parse(kBool, text).as_bool();
     }},
    {"search_path",
     [](Settings& settings, std::string_view text) { settings.search_path = name_list(text); }},
    {"segments",
     [](Settings& settings, std::string_view text) {
       settings.segments = number_between(text, 1U, kMaxSegments);
     }},
    {"text_width",
     [](Settings& settings, std::string_view text) {
       settings.text_width = number_between(text, kNarrowestPage, kWidestPage);
     }},
    {"time_prediction",
     [](Settings& settings, std::string_view text) {
       settings.time_prediction =
           static_cast<TimePrediction>(choice(text, {"off", "mirror", "adaptive"}));
     }},
    {"use_plan",
     [](Settings& settings, std::string_view text) {
       settings.use_plan = static_cast<PlanUse>(choice(text, {"measured", "expected", "always"}));
     }},
    {"verify_plans",
     [](Settings& settings, std::string_view text) {
       settings.verify_plans = Value::parse(kBool, text).as_bool();
     }},
});

const Setting& setting_named(std::string_view name) {
  for (const Setting& setting : kSettings) {
    if (absl::EqualsIgnoreCase(name, setting.name)) return setting;
  }
  NearMiss near_miss(name);
  for (const Setting& setting : kSettings) near_miss.consider(setting.name);
  throw Error(ErrorCode::InvalidArgument,
              absl::StrCat("there is no setting \"", name, "\"", near_miss.hint()));
}

}  // namespace

void Settings::set(std::string_view name, std::string_view value) {
  const Setting& setting = setting_named(name);
  try {
    setting.set(*this, absl::StripAsciiWhitespace(value));
  } catch (const Error& error) {
    throw Error(error.code() == ErrorCode::OutOfRange ? ErrorCode::InvalidArgument : error.code(),
                absl::StrCat("cannot set ", setting.name, " to \"", value, "\": ", error.what()));
  }
}

void Settings::check_name(std::string_view name) { setting_named(name); }

}  // namespace sextant
