#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace sextant::store::v1 {
class Ticket;
}  // namespace sextant::store::v1

namespace sextant::server {

// Issues and verifies tickets. A ticket goes to the client with a plan, and comes back with the
// report of its run. It carries all that the server needs to learn from the report, under a
// signature that only this process can make. So a report can lie about times, but cannot invent a
// shape or an outline, or count twice. Any thread may call this.
class Tickets {
 public:
  Tickets();

  // Assigns the ticket a serial number, and returns it serialized and signed.
  std::string issue(store::v1::Ticket& ticket);
  // Parses a signed ticket. Throws FailedPrecondition unless this process issued it.
  void read(std::string_view bytes, store::v1::Ticket& ticket) const;
  // Marks the ticket as used. Returns false if it was already used, or if kRemembered tickets have
  // been issued since.
  bool use(const store::v1::Ticket& ticket);

 private:
  static constexpr uint64_t kRemembered = uint64_t{1} << 26U;  // each ticket takes one bit
  static constexpr size_t kSignatureBytes = 32;

  std::string signature_of(std::string_view record) const;

  std::array<unsigned char, kSignatureBytes> key_{};
  std::mutex mutex_;
  uint64_t issued_ = 0;
  std::vector<bool> is_unused_;  // a ring buffer, indexed by serial number
};

}  // namespace sextant::server
