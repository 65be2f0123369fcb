#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sextant::proxy {

// The responses to one start of a query, kept from the client for as long as it may be started
// again. Under a cap that is until it ends, since statement_timeout cannot be lifted halfway.
class HeldResult {
 public:
  static constexpr size_t kMostBytes = size_t{8} << 20U;

  // `held_in_all` counts the bytes that all sessions hold.
  HeldResult(std::string& to_client, size_t& held_in_all)
      : to_client_(to_client), held_in_all_(held_in_all) {}
  HeldResult(const HeldResult&) = delete;
  HeldResult& operator=(const HeldResult&) = delete;
  ~HeldResult() { drop(); }

  void add(std::string_view bytes);
  // Hands over what is held, and from now on all that is added.
  void release();

  bool is_released() const { return state_ == State::Released; }
  // It outgrew what may be held, and has been thrown away.
  bool is_lost() const { return state_ == State::Lost; }
  size_t bytes() const { return bytes_; }

 private:
  enum class State : char { Held, Released, Lost };

  void drop();

  std::string& to_client_;
  size_t& held_in_all_;
  std::string held_;
  size_t bytes_ = 0;
  State state_ = State::Held;
};

}  // namespace sextant::proxy
