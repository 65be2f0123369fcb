#pragma once

#include "clients/cli/connection.h"
#include "sextant/store/v1/files.pb.h"

namespace sextant::cli {

// The export is not a snapshot: objects are read one by one, so it may miss a concurrent write.
store::v1::CatalogExport export_catalog(const Connection& connection, bool with_samples);

// Adds each object, replacing any of the same name. All tables are validated before anything is
// changed.
void import_catalog(const Connection& connection, const store::v1::CatalogExport& contents);

}  // namespace sextant::cli
