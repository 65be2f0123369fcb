#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "sextant/v1/planner.pb.h"

namespace sextant::cli {

// The flags that say how a plan is written.
struct PlanOutput {
  std::string format = "text";
  bool why = false;
  bool rewrite_only = false;
  bool with_values = false;

  void add_to(CLI::App& command, bool offers_dump);
  // Adds the renderings that the flags need to the request. Throws if the flags conflict.
  void ask_for(v1::PlanRequest& request) const;
  void print(const v1::PlanResponse& response) const;
};

}  // namespace sextant::cli
