#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sextant::proxy {

// Buffers the responses to one turn of a query for as long as the query may be started again, so
// that the client never sees rows from an abandoned turn. A capped turn is buffered to its end,
// since statement_timeout cannot be lifted halfway.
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
  // Sends the buffered bytes to the client. Bytes that are added later go straight through.
  void release();

  bool is_released() const { return state_ == State::Released; }
  // Whether the result outgrew the buffer, and was discarded.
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
