#pragma once

#include "optimizer/catalog/engine_catalog.h"
#include "sextant/v1/catalog.pb.h"

namespace sextant {

void write_engine_catalog(const EngineCatalog& catalog, v1::EngineCatalog& out);
// Throws InvalidArgument.
EngineCatalog read_engine_catalog(const v1::EngineCatalog& message);
// Throws InvalidArgument unless SQL can be written in the dialect.
DialectId read_engine_dialect(std::string_view name);

}  // namespace sextant
