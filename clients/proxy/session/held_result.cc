#include "clients/proxy/session/held_result.h"

namespace sextant::proxy {

void HeldResult::add(std::string_view bytes) {
  // However much the other sessions hold, there is room for a small result.
  constexpr size_t kAlwaysHeld = size_t{64} << 10U;
  constexpr size_t kMostInAll = 8 * kMostBytes;
  bytes_ += bytes.size();
  if (is_released()) to_client_ += bytes;
  if (state_ != State::Held) return;
  if (bytes_ > (held_in_all_ < kMostInAll ? kMostBytes : kAlwaysHeld)) {
    drop();
    state_ = State::Lost;
    return;
  }
  held_ += bytes;
  held_in_all_ += bytes.size();
}

void HeldResult::release() {
  if (state_ != State::Held) return;
  to_client_ += held_;
  drop();
  state_ = State::Released;
}

void HeldResult::drop() {
  held_in_all_ -= held_.size();
  std::string().swap(held_);
}

}  // namespace sextant::proxy
