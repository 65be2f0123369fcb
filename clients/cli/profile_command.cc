
#include <iostream>
#include <memory>

#include "clients/cli/commands.h"
#include "clients/cli/connection.h"
#include "clients/cli/json.h"
#include "clients/cli/source.h"
#include "clients/cli/terminal.h"
#include "sextant/v1/catalog.grpc.pb.h"

namespace sextant::cli {
namespace {

struct ProfileFlags {
  ClientFlags client;
  std::string argument;
};

void list_profiles(const ProfileFlags& flags) {
  const auto response = Connection(flags.client).call(&v1::Catalog::Stub::ListProfiles, {});
  for (const std::string& name : response.names()) std::cout << for_output(name) << '\n';
}

void show_profile(const ProfileFlags& flags) {
  v1::GetProfileRequest request;
  request.set_name(flags.argument);
  const auto response = Connection(flags.client).call(&v1::Catalog::Stub::GetProfile, request);
  std::cout << to_json(response.profile(), /*every_field=*/true);
}

void put_profile(const ProfileFlags& flags) {
  v1::PutProfileRequest request;
  from_json(read_text_file(flags.argument), flags.argument + " is not a profile",
            *request.mutable_profile());
  Connection(flags.client).call(&v1::Catalog::Stub::PutProfile, request);
}

void drop_profile(const ProfileFlags& flags) {
  v1::DropProfileRequest request;
  request.set_name(flags.argument);
  Connection(flags.client).call(&v1::Catalog::Stub::DropProfile, request);
}

}  // namespace

void add_profile_command(CLI::App& program) {
  CLI::App& profile =
      *program.add_subcommand("profile", "List, show, store or drop engine profiles");
  profile.require_subcommand(1);
  profile.footer(R"(Examples:
  sextant profile show mpp --data-dir data > mine.json    # then edit it, name included
  sextant profile put mine.json --data-dir data)");
  const auto add = [&](const char* name, const char* argument, const char* purpose,
                       void (*run)(const ProfileFlags&)) {
    const auto flags = std::make_shared<ProfileFlags>();
    CLI::App& command = *profile.add_subcommand(name, purpose);
    if (argument != nullptr) command.add_option(argument, flags->argument)->required();
    flags->client.add_to(command);
    command.callback([flags, run] { run(*flags); });
  };
  add("list", nullptr, "Print the names of all profiles, which --engine takes", list_profiles);
  add("show", "NAME", "Print a profile as JSON", show_profile);
  add("put", "FILE",
      "Store a profile from a JSON file, in the form that `sextant profile show` prints",
      put_profile);
  add("drop", "NAME", "Remove a stored profile", drop_profile);
}

}  // namespace sextant::cli
