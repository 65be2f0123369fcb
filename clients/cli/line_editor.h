#pragma once

#include <cstdint>
#include <string>

struct editline;
struct history;

namespace sextant::cli {

// Reads lines from the terminal, with editing and a history that lasts between runs.
class LineEditor {
 public:
  enum class Event : uint8_t { Line, Interrupt, EndOfInput };

  LineEditor();
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  // Appends the line, with its line break, to `text`.
  Event read(std::string prompt, std::string& text);
  void remember(const std::string& entry);

 private:
  editline* editor_;
  struct history* history_;
  std::string history_file_;  // empty for a user without a home
  std::string prompt_;
};

}  // namespace sextant::cli
