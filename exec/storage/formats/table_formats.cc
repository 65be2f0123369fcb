#include "exec/storage/formats/table_formats.h"

#include <absl/strings/str_cat.h>

#include <optional>
#include <string_view>

#include "optimizer/types/error.h"

namespace sextant {
namespace {

bool has_iceberg_metadata(const std::filesystem::path& folder) {
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(folder / "metadata", failure), end; entry != end;
       entry.increment(failure)) {
    const std::string name = entry->path().filename();
    if (name.contains(".metadata.json") || name == "version-hint.text") return true;
  }
  return false;
}

std::optional<std::string_view> table_format_of(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (std::filesystem::is_directory(folder / "_delta_log", ignored)) return "a Delta Lake";
  if (std::filesystem::is_directory(folder / ".hoodie", ignored)) return "a Hudi";
  if (has_iceberg_metadata(folder)) return "an Iceberg";
  return std::nullopt;
}

[[noreturn]] void refuse_table(std::string_view folder, std::string_view format) {
  const std::string remedy = absl::StrCat(", or take its statistics with sextant-client import ",
                                          format == "an Iceberg" ? "iceberg" : "delta");
  throw Error(ErrorCode::FailedPrecondition,
              absl::StrCat(folder, " is ", format,
                           " table, whose files also hold deleted rows; export its current rows "
                           "to plain Parquet in another folder",
                           format == "a Hudi" ? "" : remedy));
}

}  // namespace

void refuse_if_table_format(const std::filesystem::path& folder) {
  if (const std::optional<std::string_view> format = table_format_of(folder))
    refuse_table(folder.native(), *format);
}

void refuse_if_log_of_table_format(std::string_view path) {
  const auto refuse_within = [&](std::string_view log, std::string_view format) {
    if (path.contains(log)) refuse_table(path.substr(0, path.find(log)), format);
  };
  refuse_within("/_delta_log/", "a Delta Lake");
  refuse_within("/.hoodie/", "a Hudi");
  if (path.contains(".metadata.json")) refuse_within("/metadata/", "an Iceberg");
}

void refuse_if_within_table_format(const std::filesystem::path& folder) {
  for (auto above = std::filesystem::canonical(folder);; above = above.parent_path()) {
    refuse_if_table_format(above);
    if (!above.has_relative_path()) return;
  }
}

}  // namespace sextant
