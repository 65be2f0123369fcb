#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "optimizer/ir/plan_context.h"
#include "sextant/v1/query.pb.h"

namespace sextant::server {

using Summary = v1::ExecuteResponse::Summary;

// Makes a statement's summary, which includes the context's warnings.
inline Summary summarize(const PlanContext& context, std::string_view command,
                         uint64_t catalog_version, std::optional<uint64_t> rows = {}) {
  Summary summary;
  summary.set_command(command);
  summary.set_catalog_version(catalog_version);
  if (rows) summary.set_rows(*rows);
  summary.mutable_warnings()->Add(context.warnings.begin(), context.warnings.end());
  return summary;
}

}  // namespace sextant::server
