#include "server/rpc/exchange.h"

#include <absl/random/random.h>
#include <absl/status/status.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <grpc/grpc_security_constants.h>

#include <algorithm>

#include "optimizer/sql/parse/redact.h"
#include "server/access/policy.h"
#include "server/log.h"
#include "server/rpc/status.h"

namespace sextant::server {
namespace {

constexpr const char* kRequestIdHeader = "x-request-id";

std::optional<Call::Clock::time_point> deadline_of(grpc::CallbackServerContext& context) {
  const auto left = context.deadline() - std::chrono::system_clock::now();
  if (left > std::chrono::years(1)) return std::nullopt;
  return Call::Clock::now() + left;
}

std::string_view header_of(const grpc::CallbackServerContext& context, const char* name) {
  const auto found = context.client_metadata().find(name);
  if (found == context.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

std::string request_id_of(const grpc::CallbackServerContext& context) {
  constexpr size_t kLongestId = 64;
  const std::string_view given = header_of(context, kRequestIdHeader);
  if (!given.empty() && given.size() <= kLongestId &&
      std::ranges::all_of(given, absl::ascii_isgraph)) {
    return std::string(given);
  }
  thread_local absl::InsecureBitGen random;
  return absl::StrCat(absl::Hex(random(), absl::kZeroPad16));
}

// A token takes precedence over the connection's certificate, which may be a proxy's.
Caller identify(const Keyring& keyring, const grpc::CallbackServerContext& context) {
  constexpr std::string_view kScheme = "Bearer ";
  if (const std::string_view header = header_of(context, "authorization"); !header.empty()) {
    const bool is_bearer = absl::StartsWithIgnoreCase(header, kScheme);
    if (const Caller* caller =
            is_bearer ? keyring.by_token(header.substr(kScheme.size())) : nullptr)
      return *caller;
    throw Error(ErrorCode::Unauthenticated, "the server does not know this token");
  }
  if (const auto connection = context.auth_context()) {
    for (const char* property : {GRPC_X509_SAN_PROPERTY_NAME, GRPC_X509_CN_PROPERTY_NAME}) {
      for (const grpc::string_ref& name : connection->FindPropertyValues(property)) {
        if (const Caller* caller = keyring.by_certificate({name.data(), name.size()}))
          return *caller;
      }
    }
  }
  throw Error(ErrorCode::Unauthenticated,
              "the server wants a bearer token, or a client certificate that it knows");
}

}  // namespace

Exchange::Exchange(Reception& reception, grpc::CallbackServerContext& context,
                   std::string_view method)
    : reception_(reception),
      context_(context),
      method_(method),
      request_id_(request_id_of(context)),
      call_(deadline_of(context)) {
  context.AddTrailingMetadata(kRequestIdHeader, request_id_);
}

void Exchange::admit() {
  const std::shared_ptr<const Keyring> keyring = reception_.keyring.load();
  call_.caller = keyring ? identify(*keyring, context_) : Caller{.roles = kAdminRole};
  authorize(call_.caller, method_);
  is_open_ = true;
  if (++reception_.open_requests > reception_.options.max_requests) {
    throw Error(ErrorCode::ResourceExhausted,
                absl::StrCat("the server has ", reception_.options.max_requests,
                             " requests under way; try again later"));
  }
}

grpc::Status Exchange::conclude(const std::exception_ptr& failure) const {
  if (is_open_) --reception_.open_requests;
  grpc::Status status = status_of(failure);
  const std::string code =
      absl::StatusCodeToString(static_cast<absl::StatusCode>(status.error_code()));
  const std::chrono::duration<double> elapsed = Call::Clock::now() - arrival_;
  reception_.metrics.count_request(method_, code, elapsed.count());
  log_outcome(status, code, elapsed.count());
  return status;
}

void Exchange::log_outcome(const grpc::Status& status, std::string_view code,
                           double seconds) const {
  const grpc::StatusCode outcome = status.error_code();
  // An error's message is logged only for a fault or a denial, since others may quote users' data.
  const bool is_fault =
      outcome == grpc::INTERNAL || outcome == grpc::DATA_LOSS || outcome == grpc::UNAVAILABLE;
  const bool is_denied = outcome == grpc::UNAUTHENTICATED || outcome == grpc::PERMISSION_DENIED;
  const bool is_slow = seconds >= reception_.options.slow_seconds;
  const auto [level, message] = is_fault    ? std::pair(LogLevel::Error, "request failed")
                                : is_denied ? std::pair(LogLevel::Warning, "request denied")
                                : is_slow   ? std::pair(LogLevel::Warning, "slow request")
                                            : std::pair(LogLevel::Debug, "request");
  if (!is_logged(level)) return;
  log(level, message,
      {{"request_id", request_id_},
       {"method", method_},
       {"code", code},
       {"seconds", seconds},
       {"caller", call_.caller.name},
       {"peer", context_.peer()},
       {"sql", sql::redact(call_.sql, call_.dialect)},
       {"error", is_fault || is_denied ? status.error_message() : ""}});
}

}  // namespace sextant::server
