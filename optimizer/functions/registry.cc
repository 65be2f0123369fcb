#include "optimizer/functions/registry.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "optimizer/functions/families.h"

namespace sextant {
namespace {

template <typename Function>
class Directory {
 public:
  using Alias = std::pair<std::string_view, std::string_view>;

  Directory(std::initializer_list<std::span<const Function>> families,
            std::initializer_list<Alias> aliases) {
    for (const std::span<const Function> family : families) {
      for (const Function& function : family) add(function);
    }
    for (const auto& [alias, name] : aliases) by_name_.emplace(alias, by_name_.at(name));
  }

  const Function* find(std::string_view name) const { return find_in(by_name_, name); }
  const Function* find_substrait(std::string_view name) const {
    return find_in(by_substrait_name_, name);
  }

  void list_names(std::vector<std::string_view>& names) const {
    for (const auto& [name, function] : by_name_) {
      if (absl::ascii_islower(name.front())) names.push_back(name);
    }
  }

 private:
  using Index = absl::flat_hash_map<std::string_view, const Function*>;

  static const Function* find_in(const Index& index, std::string_view name) {
    const auto found = index.find(name);
    return found == index.end() ? nullptr : found->second;
  }

  void add(const Function& function) {
    by_name_.emplace(function.name, &function);
    if constexpr (requires { function.infix; }) {
      if (!function.infix.empty()) by_name_.emplace(function.infix, &function);
    }
    if constexpr (requires { function.substrait_name; }) {
      if (!function.substrait_name.empty())
        by_substrait_name_.emplace(function.substrait_name, &function);
    }
  }

  Index by_name_;
  Index by_substrait_name_;
};

template <typename Function>
std::span<const Function> only(const Function& function) {
  return {&function, 1};
}

const Directory<ScalarFunction>& scalar_directory() {
  static const Directory<ScalarFunction> kDirectory(
      {only(builtin::kAdd), only(builtin::kSubtract), only(builtin::kMultiply),
       only(builtin::kDivide), arithmetic_functions(), rounding_functions(), math_functions(),
       extreme_functions(), string_functions(), concat_functions(), like_functions(),
       regex_functions(), date_part_functions(), datetime_functions(), time_format_functions(),
       time_zone_functions()},
      {{"ceiling", "ceil"},
       {"pow", "power"},
       {"substr", "substring"},
       {"char_length", "length"},
       {"character_length", "length"},
       {"trim", "btrim"},
       {"instr", "strpos"},
       {"current_timestamp", "now"},
       {"transaction_timestamp", "now"},
       {"statement_timestamp", "now"},
       {"current_time", "localtime"}});
  return kDirectory;
}

const Directory<AggregateFunction>& aggregate_directory() {
  static const Directory<AggregateFunction> kDirectory(
      {only(builtin::kCount), only(builtin::kSum), only(builtin::kMin), only(builtin::kMax),
       only(builtin::kAnyValue), summing_aggregates(), picking_aggregates(),
       statistical_aggregates(), collecting_aggregates()},
      {{"every", "bool_and"}, {"stddev", "stddev_samp"}, {"variance", "var_samp"}});
  return kDirectory;
}

const Directory<WindowFunction>& window_directory() {
  static const Directory<WindowFunction> kDirectory({only(builtin::kRowNumber), window_functions()},
                                                    {});
  return kDirectory;
}

}  // namespace

const ScalarFunction* find_scalar_function(std::string_view name) {
  return scalar_directory().find(name);
}
const AggregateFunction* find_aggregate_function(std::string_view name) {
  return aggregate_directory().find(name);
}
const WindowFunction* find_window_function(std::string_view name) {
  return window_directory().find(name);
}

const ScalarFunction* find_substrait_scalar_function(std::string_view name) {
  return scalar_directory().find_substrait(name);
}
const AggregateFunction* find_substrait_aggregate_function(std::string_view name) {
  return aggregate_directory().find_substrait(name);
}

std::vector<std::string_view> function_names() {
  std::vector<std::string_view> names;
  scalar_directory().list_names(names);
  aggregate_directory().list_names(names);
  window_directory().list_names(names);
  std::ranges::sort(names);
  return names;
}

}  // namespace sextant
