// Plans the queries in turn for some seconds, and prints plans a second and the 99th percentile of
// their latency in milliseconds.
//
//   plan_load library DATA_DIR THREADS SECONDS FILE...
//   plan_load grpc HOST:PORT CLIENTS SECONDS FILE...
//
// With TRUSTED_CA and SEXTANT_TOKEN in the environment, it uses TLS and sends that token.

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <thread>

#include "optimizer/dialects/profiles.h"
#include "optimizer/planner/planner.h"
#include "optimizer/sql/statements/bind.h"
#include "sextant/v1/planner.pb.h"
#include "statsstore/ledger/ledger.h"

namespace sextant {
namespace {

using Clock = std::chrono::steady_clock;
using Latencies = std::vector<Clock::duration>;

constexpr uint32_t kSegments = 8;

std::string contents_of(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

std::shared_ptr<grpc::ChannelCredentials> credentials() {
  const char* authority = std::getenv("TRUSTED_CA");
  return authority == nullptr ? grpc::InsecureChannelCredentials()
                              : grpc::SslCredentials({.pem_root_certs = contents_of(authority)});
}

Latencies plan_in_library(const std::filesystem::path& data_dir, size_t threads,
                          Clock::duration length, const std::vector<std::string>& queries) {
  const Store store(data_dir / "catalog", restore_statistics);
  const Clock::time_point end = Clock::now() + length;
  std::vector<Latencies> of_thread(threads);
  const auto plan_until_the_end = [&](Latencies& latencies) {
    for (Clock::time_point start = Clock::now(); start < end; start = Clock::now()) {
      PlanContext context({.catalog = store.snapshot(),
                           .profile = builtin_profiles()[0],
                           .settings = {.segments = kSegments}});
      plan_query(context, sql::bind_query(context, queries[latencies.size() % queries.size()]));
      latencies.push_back(Clock::now() - start);
    }
  };
  std::vector<std::jthread> running;
  for (Latencies& latencies : of_thread)
    running.emplace_back(plan_until_the_end, std::ref(latencies));
  running.clear();
  return of_thread | std::views::join | std::ranges::to<std::vector>();
}

// Responses are not parsed: the clients share the cores with the server.
Latencies plan_over_grpc(const std::string& address, size_t clients, Clock::duration length,
                         const std::vector<std::string>& queries) {
  struct Pending {
    grpc::ClientContext context;
    Clock::time_point start = Clock::now();
    grpc::ByteBuffer response;
    grpc::Status status;
    std::unique_ptr<grpc::GenericClientAsyncResponseReader> reader;
  };
  std::vector<grpc::ByteBuffer> requests;
  for (const std::string& query : queries) {
    v1::PlanRequest request;
    request.set_sql(query);
    (*request.mutable_settings())["segments"] = std::to_string(kSegments);
    (*request.mutable_settings())["plan_cache"] = "false";
    const grpc::Slice bytes(request.SerializeAsString());
    requests.emplace_back(&bytes, 1);
  }
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  grpc::GenericStub stub(grpc::CreateCustomChannel(address, credentials(), arguments));
  const char* token = std::getenv("SEXTANT_TOKEN");
  grpc::CompletionQueue queue;
  size_t sent = 0;
  const auto send = [&] {
    auto* call = new Pending;
    if (token != nullptr)
      call->context.AddMetadata("authorization", std::string("Bearer ") + token);
    call->reader = stub.PrepareUnaryCall(&call->context, "/sextant.v1.Planner/Plan",
                                         requests[sent++ % requests.size()], &queue);
    call->reader->StartCall();
    call->reader->Finish(&call->response, &call->status, call);
  };

  const Clock::time_point end = Clock::now() + length;
  while (sent < clients) send();
  Latencies latencies;
  void* tag = nullptr;
  for (bool ok = false; latencies.size() < sent && queue.Next(&tag, &ok);) {
    const std::unique_ptr<Pending> call(static_cast<Pending*>(tag));
    if (!call->status.ok()) throw std::runtime_error(call->status.error_message());
    latencies.push_back(Clock::now() - call->start);
    if (Clock::now() < end) send();
  }
  return latencies;
}

}  // namespace
}  // namespace sextant

int main(int count, char** words) {
  const std::vector<std::string> arguments(words + 1, words + count);
  std::vector<std::string> queries;
  for (const std::string& path : arguments | std::views::drop(4)) {
    queries.push_back(sextant::contents_of(path));
  }
  const size_t width = std::stoul(arguments.at(2));
  const std::chrono::seconds length(std::stoi(arguments.at(3)));
  sextant::Latencies latencies =
      arguments[0] == "library" ? sextant::plan_in_library(arguments[1], width, length, queries)
                                : sextant::plan_over_grpc(arguments[1], width, length, queries);
  std::ranges::sort(latencies);
  const std::chrono::duration<double, std::milli> late = latencies[latencies.size() * 99 / 100];
  std::cout << latencies.size() / length.count() << " " << late.count() << "\n";
}
