#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace sextant::proxy {

struct Options {
  std::string upstream;  // a libpq connection string
  std::string listen = "127.0.0.1:6432";
  std::string metrics;  // empty: not served
  bool observes = false;
  std::map<std::string, std::string> settings;  // sent with each plan request

  // Files in PEM. Without them, clients get no TLS.
  std::string certificate;
  std::string key;
  bool insecure = false;  // accept clients without TLS even on a non-loopback address

  uint32_t max_connections = 10'000;
  double plan_seconds = 0.1;
  double refresh_seconds = 30;
  double stall_seconds = 60;
  double drain_seconds = 30;
};

// Where clients' sessions go, as libpq has understood `Options::upstream`.
struct UpstreamAddress {
  std::string host;     // a name, an address, or the folder of a socket
  std::string address;  // libpq's hostaddr, which spares the look-up of `host`
  std::string port;
  std::string database;  // sessions on other databases pass through untouched
  std::string ssl_mode;
  std::string root_certificates;  // a file, or "system"
};

}  // namespace sextant::proxy
