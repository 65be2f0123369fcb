#include "server/rpc/certificates.h"

#include <grpc/credentials.h>
#include <grpc/grpc_security.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <chrono>
#include <condition_variable>
#include <fstream>
#include <mutex>
#include <sstream>
#include <thread>
#include <utility>

#include "optimizer/types/error.h"
#include "server/log.h"

namespace sextant::server {
namespace {

template <auto Free, typename T>
auto owned_by_openssl(T* object) {
  return std::unique_ptr<T, decltype(Free)>(object, Free);
}

auto pem_reader(const std::string& text) {
  return owned_by_openssl<BIO_free>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

// Returns "" if the file cannot be read.
std::string read_pem_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return std::move(text).str();
}

// Returns the first certificate in `text`. All of them are parsed, to detect a half-written file.
auto first_certificate(const std::string& text, const std::string& path) {
  ERR_clear_error();
  const auto reader = pem_reader(text);
  const auto next = [&] {
    return owned_by_openssl<X509_free>(PEM_read_bio_X509(reader.get(), nullptr, nullptr, nullptr));
  };
  auto first = next();
  for (bool has_more = first != nullptr; has_more;) has_more = next() != nullptr;
  const bool is_at_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  ERR_clear_error();
  if (!first || !is_at_end) {
    throw Error(ErrorCode::InvalidArgument, "cannot read a certificate in PEM from " + path);
  }
  return first;
}

struct KeyPair {
  std::string certificate;
  std::string key;

  friend bool operator==(const KeyPair&, const KeyPair&) = default;
};

// Throws unless the certificate and key are usable and match. gRPC would accept a mismatched pair,
// and then fail every handshake.
void check_pair(const KeyPair& pair, const TlsFiles& files) {
  const auto certificate = first_certificate(pair.certificate, files.certificate);
  const auto no_password = [](char*, int, int, void*) { return 0; };
  const auto key = owned_by_openssl<EVP_PKEY_free>(
      PEM_read_bio_PrivateKey(pem_reader(pair.key).get(), nullptr, no_password, nullptr));
  const auto tls = owned_by_openssl<SSL_CTX_free>(SSL_CTX_new(TLS_server_method()));
  if (SSL_CTX_use_certificate(tls.get(), certificate.get()) != 1) {
    throw Error(ErrorCode::InvalidArgument,
                "the certificate in " + files.certificate + " is too weak");
  }
  if (!key || X509_check_private_key(certificate.get(), key.get()) != 1) {
    ERR_clear_error();
    throw Error(ErrorCode::InvalidArgument,
                "cannot read the certificate's key, in PEM and unencrypted, from " + files.key);
  }
}

// The last usable contents of the TLS files. The server's key pair and the client CA certificates
// are renewed independently.
class Certificates {
 public:
  explicit Certificates(TlsFiles files)
      : files_(std::move(files)), pair_(read_pair()), authorities_(read_authorities()) {
    check_pair(pair_, files_);
    check_authorities(authorities_);
    watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
  }

  // gRPC calls this as it starts to listen, and before each handshake.
  static grpc_ssl_certificate_config_reload_status fetch(
      void* self, grpc_ssl_server_certificate_config** config) {
    Certificates& certificates = *static_cast<Certificates*>(self);
    const std::scoped_lock lock(certificates.mutex_);
    if (!std::exchange(certificates.is_new_, false))
      return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const grpc_ssl_pem_key_cert_pair pair{certificates.pair_.key.c_str(),
                                          certificates.pair_.certificate.c_str()};
    const std::string& authorities = certificates.authorities_;
    *config = grpc_ssl_server_certificate_config_create(
        authorities.empty() ? nullptr : authorities.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

 private:
  KeyPair read_pair() const {
    return {read_pem_file(files_.certificate), read_pem_file(files_.key)};
  }
  std::string read_authorities() const { return read_pem_file(files_.client_ca); }

  void check_authorities(const std::string& text) const {
    if (!files_.client_ca.empty()) first_certificate(text, files_.client_ca);
  }

  void watch(const std::stop_token& stop) {
    KeyPair seen_pair = pair_;
    std::string seen_authorities = authorities_;
    while (pause(stop)) {
      renew("certificate and key", read_pair(), seen_pair, pair_,
            [&](const KeyPair& pair) { check_pair(pair, files_); });
      renew("client authorities", read_authorities(), seen_authorities, authorities_,
            [&](const std::string& text) { check_authorities(text); });
    }
  }

  bool pause(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    std::condition_variable_any().wait_for(lock, stop, std::chrono::seconds(1),
                                           [] { return false; });
    return !stop.stop_requested();
  }

  // Puts `found` into use if it is usable. `seen` holds the contents at the previous check, so that
  // each change is logged only once.
  template <typename Contents>
  void renew(const std::string& what, Contents found, Contents& seen, Contents& in_use,
             const auto& check_usable) {
    if (found == std::exchange(seen, found) || found == in_use) return;
    try {
      check_usable(found);
    } catch (const Error& error) {
      log(LogLevel::Warning, "kept the old " + what, {{"error", error.what()}});
      return;
    }
    {
      const std::scoped_lock lock(mutex_);
      in_use = std::move(found);
      is_new_ = true;
    }
    log(LogLevel::Info, "renewed the " + what);
  }

  TlsFiles files_;
  std::mutex mutex_;
  KeyPair pair_;
  std::string authorities_;
  bool is_new_ = true;  // gRPC has yet to fetch the current contents
  std::jthread watcher_;
};

// gRPC's own file watcher loads whatever it finds without checking it, so this uses the fetch
// callback of gRPC's C API instead.
class RenewingCredentials final : public grpc::ServerCredentials {
 public:
  RenewingCredentials(std::unique_ptr<Certificates> certificates,
                      grpc_ssl_client_certificate_request_type request)
      : ServerCredentials(grpc_ssl_server_credentials_create_with_options(
            grpc_ssl_server_credentials_create_options_using_config_fetcher(
                request, Certificates::fetch, certificates.get()))),
        certificates_(std::move(certificates)) {}

 private:
  std::unique_ptr<Certificates> certificates_;
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> renewing_credentials(const TlsFiles& files) {
  return std::make_shared<RenewingCredentials>(
      std::make_unique<Certificates>(files),
      files.client_ca.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                              : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
}

}  // namespace sextant::server
