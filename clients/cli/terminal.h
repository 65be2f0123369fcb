#pragma once

#include <chrono>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

// Results go to standard output, all else to standard error.

namespace sextant::cli {

// These escape control characters, which a name in the message may have.
void print_error(const std::exception& failure);
void print_warning(std::string_view message);
void print_notice(std::string_view message);

// For a result that programs read, such as SQL or CSV: exact in a file or a pipe, and with control
// characters escaped on a terminal.
std::string for_output(std::string text);
// Throws if standard output could not be written.
void flush_results();

// The terminal's width as a value for the setting text_width, or nothing if standard output is not
// a terminal.
std::optional<std::string> text_width_of_terminal();
// Whether standard output is a terminal and NO_COLOR is not set.
bool wants_colour();

// Draws itself if standard error is a terminal, and erases itself at the end.
class ProgressBar {
 public:
  explicit ProgressBar(std::string_view label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // `share` is the fraction done, from 0 to 1. A call is cheap enough to make for every batch.
  void show(double share);

 private:
  std::string label_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  int shown_percent_ = -1;
};

}  // namespace sextant::cli
