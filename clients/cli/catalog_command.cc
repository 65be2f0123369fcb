#include <iostream>
#include <memory>

#include "clients/cli/catalog_transfer.h"
#include "clients/cli/commands.h"
#include "clients/cli/json.h"
#include "clients/cli/source.h"

namespace sextant::cli {
namespace {

struct CatalogFlags {
  ClientFlags client;
  std::string file;
  bool with_samples = false;
};

void run_import(const CatalogFlags& flags) {
  store::v1::CatalogExport contents;
  from_json(read_text_file(flags.file), flags.file + " is not an exported catalog", contents);
  import_catalog(Connection(flags.client), contents);
  std::cerr << "Imported tables: " << contents.tables_size() << ", views: " << contents.views_size()
            << ", functions: " << contents.functions_size()
            << ", profiles: " << contents.profiles_size() << '\n';
}

}  // namespace

void add_catalog_command(CLI::App& program) {
  const auto flags = std::make_shared<CatalogFlags>();
  CLI::App& catalog =
      *program.add_subcommand("catalog", "Export or import declarations and statistics as JSON");
  catalog.require_subcommand(1);
  catalog.footer(R"(Examples:
  sextant catalog export --server 127.0.0.1:7470 > catalog.json
  sextant catalog import catalog.json --data-dir copy)");

  CLI::App& out = *catalog.add_subcommand(
      "export", "Print the table declarations, statistics, views, functions and profiles as JSON");
  out.add_flag("--with-samples", flags->with_samples,
               "Include the tables' sampled rows, which some estimates use");
  flags->client.add_to(out);
  out.callback([flags] {
    std::cout << to_json(export_catalog(Connection(flags->client), flags->with_samples));
  });

  CLI::App& in = *catalog.add_subcommand(
      "import", "Add the objects of an export, replacing any that have the same names");
  in.add_option("FILE", flags->file,
                "A file written by `sextant catalog export`, or - for standard input")
      ->required();
  flags->client.add_to(in);
  in.callback([flags] { run_import(*flags); });
}

}  // namespace sextant::cli
