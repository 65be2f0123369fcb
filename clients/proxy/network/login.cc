#include "clients/proxy/network/login.h"

#include <boost/asio/use_awaitable.hpp>

#include "clients/proxy/protocol/backend.h"
#include "clients/proxy/protocol/message.h"
#include "optimizer/types/error.h"

namespace sextant::proxy {
namespace {

// What an Authentication message asks for.
enum class Challenge : uint32_t {
  None = 0,
  Cleartext = 3,
  Md5 = 5,
  Sasl = 10,
  SaslContinue = 11,
  SaslFinal = 12,
};

constexpr std::string_view kScram = "SCRAM-SHA-256";
constexpr std::string_view kBoundScram = "SCRAM-SHA-256-PLUS";

int choose_postgres_protocol(SSL* /*connection*/, const unsigned char** chosen,
                             unsigned char* chosen_size, const unsigned char* offered,
                             unsigned int offered_size, void* /*unused*/) {
  static constexpr unsigned char kOwn[] = "\x0apostgresql";
  const int outcome = SSL_select_next_proto(const_cast<unsigned char**>(chosen), chosen_size, kOwn,
                                            sizeof kOwn - 1, offered, offered_size);
  return outcome == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

asio::awaitable<void> accept_tls(Stream& client, AccessRules& rules) {
  co_await client.add_tls(*rules.tls)
      .async_handshake(asio::ssl::stream_base::server, asio::use_awaitable);
}

// Whether the client starts a TLS handshake at once, as with libpq's sslnegotiation=direct.
asio::awaitable<bool> begins_with_tls(Stream& client) {
  constexpr char kHandshakeRecord = 0x16;
  char first = 0;
  co_await client.socket().async_receive(asio::buffer(&first, 1), Socket::message_peek,
                                         asio::use_awaitable);
  co_return first == kHandshakeRecord;
}

asio::awaitable<std::string> read_login_message(Stream& stream) {
  constexpr size_t kLongest = 65'535;
  const std::string header = co_await stream.read(kHeaderBytes);
  const size_t length = FieldReader(std::string_view(header).substr(1)).int32();
  if (length < sizeof(uint32_t) || length > kLongest)
    throw FatalError(sqlstate::kProtocolViolation, "invalid message length");
  co_return header + co_await stream.read(length - sizeof(uint32_t));
}

// Decides what may pass between the two sides of one login.
class Screen {
 public:
  Screen(Stream& client, Stream& server) : client_(client), server_(server) {}

  void check_cleartext() const {
    if (is_private(client_) && is_private(server_)) return;
    throw FatalError(
        sqlstate::kInvalidAuthorization,
        "PostgreSQL asks for a cleartext password, which the proxy does not send over a "
        "network without TLS; use scram-sha-256");
  }

  // Builds the list of SASL mechanisms to offer the client. Channel binding is left out if the
  // client has no TLS, since libpq would refuse that offer.
  std::string offer(FieldReader mechanisms) {
    Message offer(backend::kAuthentication);
    offer.int32(std::to_underlying(Challenge::Sasl));
    for (std::string_view name = mechanisms.text(); !name.empty(); name = mechanisms.text()) {
      if (name != kScram && name != kBoundScram) check_cleartext();  // it may send a bearer token
      if (name == kBoundScram && client_.tls() == nullptr) continue;
      offers_binding_ |= name == kBoundScram;
      offer.text(name);
    }
    return offer.byte('\0').finish();
  }

  // Refuses channel binding unless the proxy presents PostgreSQL's own certificate. Binding ties
  // the password's proof to the certificate that the client sees, so with any other certificate
  // PostgreSQL would report a wrong password.
  void check_choice(std::string_view response) const {
    if (!offers_binding_ || FieldReader(body_of(response)).text() != kBoundScram) return;
    const X509* theirs =
        server_.tls() != nullptr ? SSL_get0_peer_certificate(server_.tls()) : nullptr;
    if (theirs != nullptr && X509_cmp(theirs, SSL_get_certificate(client_.tls())) == 0) return;
    // With any other SQLSTATE, libpq would silently try again without TLS.
    throw FatalError(
        sqlstate::kCannotConnectNow,
        "SCRAM channel binding cannot pass through a proxy with a certificate of its "
        "own: give the proxy PostgreSQL's certificate, use TLS on only one side of the "
        "proxy, or connect with channel_binding=disable");
  }

 private:
  static bool is_private(Stream& stream) { return stream.tls() != nullptr || stream.is_local(); }

  Stream& client_;
  Stream& server_;
  bool offers_binding_ = false;
};

}  // namespace

AccessRules::AccessRules(const Options& options, bool is_loopback)
    : needs_tls(!is_loopback && !options.insecure), needs_challenge(!is_loopback) {
  if (options.certificate.empty() != options.key.empty())
    throw Error(ErrorCode::InvalidArgument, "give both --tls-cert and --tls-key");
  if (options.key.empty() && needs_tls) {
    throw Error(ErrorCode::InvalidArgument,
                "other machines can reach " + options.listen +
                    "; give --tls-cert and --tls-key, or else --insecure");
  }
  if (options.key.empty()) return;
  tls.emplace(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(tls->native_handle(), TLS1_2_VERSION);
  SSL_CTX_set_alpn_select_cb(tls->native_handle(), choose_postgres_protocol, nullptr);
  SSL_CTX_set_session_cache_mode(tls->native_handle(), SSL_SESS_CACHE_OFF);
  try {
    tls->use_certificate_chain_file(options.certificate);
    tls->use_private_key_file(options.key, asio::ssl::context::pem);
  } catch (const boost::system::system_error& failure) {
    throw Error(ErrorCode::InvalidArgument, "cannot use " + options.certificate + " with " +
                                                options.key + ": " + failure.code().message());
  }
}

asio::awaitable<Greeting> read_greeting(Stream& client, AccessRules& rules) {
  constexpr size_t kLongest = 10'004;
  constexpr int kMostRequests = 2;  // one for each kind of encryption
  if (rules.tls && co_await begins_with_tls(client)) co_await accept_tls(client, rules);
  for (int requests = 0; requests <= kMostRequests; ++requests) {
    const size_t length = FieldReader(co_await client.read(sizeof(uint32_t))).int32();
    if (length < 2 * sizeof(uint32_t) || length > kLongest) break;
    const std::string packet = co_await client.read(length - sizeof(uint32_t));
    FieldReader fields(packet);
    const uint32_t code = fields.int32();
    if (code != frontend::kTlsRequest && code != frontend::kGssRequest)
      co_return Greeting{code, std::string(fields.rest())};
    const bool accepts = code == frontend::kTlsRequest && rules.tls && client.tls() == nullptr;
    co_await client.write(accepts ? "S" : "N");
    if (accepts) co_await accept_tls(client, rules);
  }
  throw FatalError(sqlstate::kProtocolViolation, "invalid startup packet");
}

asio::awaitable<bool> log_in(Stream& client, Stream& server, const Greeting& greeting,
                             const AccessRules& rules) {
  co_await server.write(
      without_type(Message(0).int32(greeting.code).bytes(greeting.body).finish()));
  Screen screen(client, server);
  for (bool was_challenged = false;;) {
    std::string message = co_await read_login_message(server);
    if (message.front() != backend::kAuthentication) {
      co_await client.write(message);
      if (message.front() == backend::kError) co_return false;
      continue;
    }
    FieldReader fields(body_of(message));
    const auto challenge = static_cast<Challenge>(fields.int32());
    switch (challenge) {
      case Challenge::None:
        if (was_challenged || !rules.needs_challenge) break;
        throw FatalError(sqlstate::kInvalidAuthorization,
                         "PostgreSQL asked for no password, since it trusts the proxy's address or "
                         "user; give the proxy a scram-sha-256 rule in pg_hba.conf");
      case Challenge::Cleartext: screen.check_cleartext(); break;
      case Challenge::Sasl: message = screen.offer(fields); break;
      case Challenge::Md5:
      case Challenge::SaslContinue:
      case Challenge::SaslFinal: break;
      default:
        throw FatalError(sqlstate::kInvalidAuthorization,
                         "the proxy does not pass GSSAPI or SSPI authentication on");
    }
    co_await client.write(message);
    if (challenge == Challenge::None) co_return true;
    if (challenge == Challenge::SaslFinal) continue;

    const std::string response = co_await read_login_message(client);
    if (response.front() != frontend::kPassword)
      throw FatalError(sqlstate::kProtocolViolation, "expected a password response");
    if (challenge == Challenge::Sasl) screen.check_choice(response);
    co_await server.write(response);
    was_challenged = true;
  }
}

}  // namespace sextant::proxy
