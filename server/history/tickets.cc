#include "server/history/tickets.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include "optimizer/types/error.h"
#include "sextant/store/v1/history.pb.h"

namespace sextant::server {

Tickets::Tickets() {
  if (RAND_bytes(key_.data(), static_cast<int>(key_.size())) != 1)
    throw Error(ErrorCode::Internal, "the system gives no random numbers");
}

std::string Tickets::signature_of(std::string_view record) const {
  std::array<unsigned char, kSignatureBytes> digest{};
  if (HMAC(EVP_sha256(), key_.data(), static_cast<int>(key_.size()),
           reinterpret_cast<const unsigned char*>(record.data()), record.size(), digest.data(),
           nullptr) == nullptr) {
    throw Error(ErrorCode::Internal, "cannot sign a ticket");
  }
  return {digest.begin(), digest.end()};
}

std::string Tickets::issue(store::v1::Ticket& ticket) {
  {
    const std::scoped_lock lock(mutex_);
    if (issued_ < kRemembered) is_unused_.push_back(true);
    is_unused_[issued_ % kRemembered] = true;
    ticket.set_serial(issued_++);
  }
  const std::string record = ticket.SerializeAsString();
  return signature_of(record) + record;
}

void Tickets::read(std::string_view bytes, store::v1::Ticket& ticket) const {
  const std::string_view record = bytes.substr(std::min(bytes.size(), kSignatureBytes));
  if (record.empty() ||
      CRYPTO_memcmp(signature_of(record).data(), bytes.data(), kSignatureBytes) != 0 ||
      !ticket.ParseFromString(record)) {
    throw Error(
        ErrorCode::FailedPrecondition,
        "this server has not issued the ticket since it started; report to the one that planned");
  }
}

bool Tickets::use(const store::v1::Ticket& ticket) {
  const std::scoped_lock lock(mutex_);
  if (issued_ - ticket.serial() > kRemembered || !is_unused_[ticket.serial() % kRemembered])
    return false;
  is_unused_[ticket.serial() % kRemembered] = false;
  return true;
}

}  // namespace sextant::server
