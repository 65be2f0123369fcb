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

// A ticket carries what its report will need, under a signature that only this process can make. So
// a report can lie about times, but cannot invent a shape or an outline, or count twice. Any thread
// may call this.
class Tickets {
 public:
  Tickets();

  // Gives it a serial number.
  std::string issue(store::v1::Ticket& ticket);
  // Throws FailedPrecondition unless this process has issued it.
  void read(std::string_view bytes, store::v1::Ticket& ticket) const;
  // False if it has been used, or kRemembered have been issued since.
  bool use(const store::v1::Ticket& ticket);

 private:
  static constexpr uint64_t kRemembered = uint64_t{1} << 26U;  // a bit each
  static constexpr size_t kSignatureBytes = 32;

  std::string signature_of(std::string_view record) const;

  std::array<unsigned char, kSignatureBytes> key_{};
  std::mutex mutex_;
  uint64_t issued_ = 0;
  std::vector<bool> is_unused_;  // a ring, by serial number
};

}  // namespace sextant::server
