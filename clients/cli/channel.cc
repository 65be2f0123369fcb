#include "clients/cli/channel.h"

#include <absl/strings/ascii.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/client_interceptor.h>

#include <algorithm>
#include <cstdlib>

#include "clients/cli/source.h"
#include "optimizer/types/error.h"

namespace sextant::cli {
namespace {

namespace hooks = grpc::experimental;

// Adds the bearer token to each call. gRPC's own call credentials cannot be used, because they
// refuse a channel without TLS, such as one on loopback.
class Bearer final : public hooks::Interceptor, public hooks::ClientInterceptorFactoryInterface {
 public:
  explicit Bearer(std::string token) : token_(std::move(token)) {}

  hooks::Interceptor* CreateClientInterceptor(hooks::ClientRpcInfo* /*call*/) override {
    return new Bearer(token_);
  }

  void Intercept(hooks::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(
            hooks::InterceptionHookPoints::PRE_SEND_INITIAL_METADATA)) {
      batch->GetSendInitialMetadata()->emplace("authorization", "Bearer " + token_);
    }
    batch->Proceed();
  }

 private:
  std::string token_;
};

std::string token_of(const CredentialFlags& flags) {
  const char* variable = std::getenv("SEXTANT_TOKEN");
  std::string token = variable != nullptr ? variable : "";
  if (!flags.token_file.empty()) token = read_text_file(flags.token_file);
  absl::StripAsciiWhitespace(&token);
  if (!std::ranges::all_of(token, absl::ascii_isgraph)) {
    throw Error(ErrorCode::InvalidArgument, "a token is one word of ASCII");
  }
  return token;
}

std::shared_ptr<grpc::ChannelCredentials> channel_credentials(const CredentialFlags& flags) {
  if (!flags.tls && flags.ca.empty() && flags.key.empty())
    return grpc::InsecureChannelCredentials();
  const auto contents = [](const std::string& path) { return path.empty() ? "" : read_file(path); };
  return grpc::SslCredentials(
      {contents(flags.ca), contents(flags.key), contents(flags.certificate)});
}

}  // namespace

void CredentialFlags::add_to(CLI::App& command, const std::string& prefix) {
  const auto add_file = [&](const char* name, std::string& path, const char* help) {
    return command.add_option(prefix + name, path, help)->type_name("FILE");
  };
  command.add_flag(prefix + "tls", tls,
                   "Connect with TLS, and trust the system's certificate authorities");
  add_file("tls-ca", ca,
           "Connect with TLS, and trust the certificate authorities in this PEM file");
  CLI::Option* own =
      add_file("tls-cert", certificate, "The client certificate to present to the server, in PEM");
  own->needs(
      add_file("tls-key", key, "The private key of the client certificate, in PEM")->needs(own));
  add_file("token-file", token_file,
           "A file that holds the bearer token for the server; or set SEXTANT_TOKEN");
}

std::shared_ptr<grpc::Channel> open_channel(const std::string& address,
                                            const CredentialFlags& flags,
                                            grpc::ChannelArguments arguments) {
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  std::vector<std::unique_ptr<hooks::ClientInterceptorFactoryInterface>> interceptors;
  if (const std::string token = token_of(flags); !token.empty()) {
    interceptors.push_back(std::make_unique<Bearer>(token));
  }
  return hooks::CreateCustomChannelWithInterceptors(address, channel_credentials(flags), arguments,
                                                    std::move(interceptors));
}

}  // namespace sextant::cli
