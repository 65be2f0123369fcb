#include <filesystem>
#include <iostream>
#include <memory>

#include "clients/cli/commands.h"
#include "clients/cli/connection.h"
#include "server/backup.h"
#include "sextant/v1/admin.grpc.pb.h"

namespace sextant::cli {
namespace {

struct BackupFlags {
  ClientFlags client;
  std::string folder;
};

void run_backup(const BackupFlags& flags) {
  const bool is_local = !flags.client.data_dir.empty();
  if (is_local && !std::filesystem::exists(flags.client.data_dir)) {
    throw Error(ErrorCode::NotFound, "there is no data directory " + flags.client.data_dir);
  }
  v1::BackupRequest request;
  request.set_path(is_local ? std::filesystem::absolute(flags.folder).string() : flags.folder);
  const auto response = Connection(flags.client).call(&v1::Admin::Stub::Backup, request);
  std::cerr << "Backed up version " << response.catalog_version() << " to " << flags.folder << '\n';
}

}  // namespace

void add_backup_commands(CLI::App& program) {
  const auto flags = std::make_shared<BackupFlags>();
  CLI::App& backup =
      *program.add_subcommand("backup", "Copy the catalog and owned tables while they are in use");
  backup
      .add_option("DIR", flags->folder,
                  "The folder to create. With --server, it lies under that server's --backup-root")
      ->required();
  flags->client.add_to(backup);
  backup.footer("Example:\n  sextant backup monday --server 127.0.0.1:7470");
  backup.callback([flags] { run_backup(*flags); });

  CLI::App& restore = *program.add_subcommand("restore", "Make a data directory from a backup");
  restore.add_option("DIR", flags->folder, "The folder that holds the backup")->required();
  restore
      .add_option("--data-dir", flags->client.data_dir,
                  "The data directory to restore into; it must be missing or empty")
      ->type_name("DIR")
      ->required();
  restore.footer("Example:\n  sextant restore backups/monday --data-dir data");
  restore.callback([flags] {
    const uint64_t version = server::restore_backup(flags->folder, flags->client.data_dir);
    std::cerr << "Restored version " << version << " to " << flags->client.data_dir << '\n';
  });
}

}  // namespace sextant::cli
