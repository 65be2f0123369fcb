#include <absl/strings/str_cat.h>
#include <google/protobuf/util/json_util.h>

#include <iostream>
#include <memory>

#include "clients/cli/commands.h"
#include "clients/cli/connection.h"
#include "clients/cli/source.h"
#include "optimizer/types/error.h"
#include "sextant/v1/catalog.grpc.pb.h"

namespace sextant::cli {
namespace {

struct ProfileFlags {
  ClientFlags client;
  std::string argument;
};

template <typename Request, typename Response>
Response call_catalog(const ProfileFlags& flags,
                      grpc::Status (v1::Catalog::Stub::*method)(grpc::ClientContext*,
                                                                const Request&, Response*),
                      const Request& request) {
  const Connection connection(flags.client);
  grpc::ClientContext context;
  Response response;
  connection.check(
      (*v1::Catalog::NewStub(connection.channel()).*method)(&context, request, &response));
  return response;
}

void list_profiles(const ProfileFlags& flags) {
  const auto response = call_catalog(flags, &v1::Catalog::Stub::ListProfiles, {});
  for (const std::string& name : response.names()) std::cout << name << '\n';
}

void show_profile(const ProfileFlags& flags) {
  v1::GetProfileRequest request;
  request.set_name(flags.argument);
  const auto response = call_catalog(flags, &v1::Catalog::Stub::GetProfile, request);
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.always_print_fields_with_no_presence = true;
  std::string json;
  const absl::Status status =
      google::protobuf::util::MessageToJsonString(response.profile(), &json, options);
  if (!status.ok()) throw Error(ErrorCode::Internal, status.ToString());
  std::cout << json;
}

void put_profile(const ProfileFlags& flags) {
  v1::PutProfileRequest request;
  const absl::Status status = google::protobuf::util::JsonStringToMessage(
      read_file(flags.argument), request.mutable_profile());
  if (!status.ok()) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat(flags.argument, " is not a profile: ", status.message()));
  }
  call_catalog(flags, &v1::Catalog::Stub::PutProfile, request);
}

void drop_profile(const ProfileFlags& flags) {
  v1::DropProfileRequest request;
  request.set_name(flags.argument);
  call_catalog(flags, &v1::Catalog::Stub::DropProfile, request);
}

}  // namespace

void add_profile_command(CLI::App& program) {
  CLI::App& profile =
      *program.add_subcommand("profile", "List, show, store or drop engine profiles");
  profile.require_subcommand(1);
  const auto add = [&](const char* name, const char* argument, const char* purpose,
                       void (*run)(const ProfileFlags&)) {
    const auto flags = std::make_shared<ProfileFlags>();
    CLI::App& command = *profile.add_subcommand(name, purpose);
    if (argument != nullptr) command.add_option(argument, flags->argument)->required();
    flags->client.add_to(command);
    command.callback([flags, run] { run(*flags); });
  };
  add("list", nullptr, "Print the names that --engine takes", list_profiles);
  add("show", "NAME", "Print a profile as JSON", show_profile);
  add("put", "FILE", "Store a profile, from JSON of that form", put_profile);
  add("drop", "NAME", "Remove a stored profile", drop_profile);
}

}  // namespace sextant::cli
