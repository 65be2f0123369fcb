#pragma once

#include "clients/cli/connection.h"
#include "sextant/store/v1/files.pb.h"

namespace sextant::cli {

// Reads one object after another, so a write meanwhile may or may not be in it.
store::v1::CatalogExport export_catalog(const Connection& connection, bool with_samples);

// Adds each object, or replaces the one of its name. A faulty table is found before any change.
void import_catalog(const Connection& connection, const store::v1::CatalogExport& contents);

}  // namespace sextant::cli
