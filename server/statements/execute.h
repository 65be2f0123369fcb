#pragma once

#include <memory>

#include "server/statements/response_stream.h"
#include "server/statements/statements_area.h"
#include "sextant/v1/query.pb.h"

namespace sextant::server {

// Starts a statement and returns at once. Whatever happens, the stream's finish() is called exactly
// once.
void execute(StatementsArea& area, const v1::ExecuteRequest& request,
             const std::shared_ptr<ResponseStream>& stream);

}  // namespace sextant::server
