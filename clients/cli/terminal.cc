#include "clients/cli/terminal.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "optimizer/catalog/settings.h"
#include "optimizer/types/error.h"
#include "optimizer/types/printable.h"

namespace sextant::cli {
namespace {

constexpr int kBarCells = 30;

bool errors_go_to_terminal() { return isatty(STDERR_FILENO) != 0; }

// Erases the current line of standard error, which may hold a progress bar.
void erase_line() {
  if (errors_go_to_terminal()) std::cerr << "\r\x1b[K";
}

}  // namespace

void print_error(const std::exception& failure) {
  const auto* error = dynamic_cast<const Error*>(&failure);
  erase_line();
  std::cerr << "error: " << printable(error != nullptr ? error->describe() : failure.what())
            << '\n';
}

void print_warning(std::string_view message) { print_notice(absl::StrCat("warning: ", message)); }

void print_notice(std::string_view message) {
  erase_line();
  std::cerr << printable(message) << '\n';
}

std::string for_output(std::string text) {
  return isatty(STDOUT_FILENO) != 0 ? printable(text) : std::move(text);
}

void flush_results() {
  if (!std::cout.flush()) throw Error(ErrorCode::Unavailable, "cannot write to standard output");
}

std::optional<std::string> text_width_of_terminal() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return {};
  return std::to_string(std::clamp<uint32_t>(size.ws_col, kNarrowestPage, kWidestPage));
}

bool wants_colour() {
  const char* refusal = std::getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) != 0 && (refusal == nullptr || *refusal == '\0');
}

ProgressBar::ProgressBar(std::string_view label) : label_(printable(label)) {}

ProgressBar::~ProgressBar() { erase_line(); }

void ProgressBar::show(double share) {
  const int percent = share > 0 ? static_cast<int>(std::min(share, 1.0) * 100) : 0;
  if (std::exchange(shown_percent_, percent) == percent || !errors_go_to_terminal()) return;
  std::string bar;
  for (int cell = 0; cell < kBarCells; ++cell) bar += cell < percent * kBarCells / 100 ? "█" : "░";
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  std::cerr << absl::StrFormat("\r%s %s %3d%% %.1f s\x1b[K", label_, bar, percent, elapsed.count());
}

}  // namespace sextant::cli
