#include "clients/cli/line_editor.h"

#include <histedit.h>

#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace sextant::cli {
namespace {

constexpr int kHistoryEntries = 1'000;

std::string history_path() {
  const char* home = secure_getenv("HOME");
  return home == nullptr ? "" : std::string(home) + "/.sextant_history";
}

}  // namespace

LineEditor::LineEditor() : history_(history_init()), history_file_(history_path()) {
  // libedit decodes keys by the locale, and SQL is UTF-8 whatever the user's is.
  (void)std::setlocale(LC_CTYPE, "C.UTF-8");
  editor_ = el_init("sextant", stdin, stderr, stderr);
  HistEvent event{};
  ::history(history_, &event, H_SETSIZE, kHistoryEntries);
  ::history(history_, &event, H_SETUNIQUE, 1);
  ::history(history_, &event, H_LOAD, history_file_.c_str());
  const auto give_prompt = [](EditLine* editor) {
    void* prompt = nullptr;
    el_get(editor, EL_CLIENTDATA, &prompt);
    return static_cast<std::string*>(prompt)->data();
  };
  el_set(editor_, EL_CLIENTDATA, &prompt_);
  el_set(editor_, EL_PROMPT, +give_prompt);
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_SIGNAL, 1);
  el_set(editor_, EL_HIST, ::history, history_);
  el_set(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor_, EL_BIND, "^I", "ed-insert", nullptr);
  el_source(editor_, nullptr);
}

LineEditor::~LineEditor() {
  el_end(editor_);
  history_end(history_);
}

LineEditor::Event LineEditor::read(std::string prompt, std::string& text) {
  prompt_ = std::move(prompt);
  // Without SA_RESTART, so that Ctrl-C ends the wait.
  struct sigaction interrupt{};
  interrupt.sa_handler = [](int /*signal*/) {};
  sigaction(SIGINT, &interrupt, nullptr);

  int length = 0;
  if (const char* line = el_gets(editor_, &length)) {
    text += line;
    return Event::Line;
  }
  return length < 0 && errno == EINTR ? Event::Interrupt : Event::EndOfInput;
}

void LineEditor::remember(const std::string& entry) {
  HistEvent event{};
  ::history(history_, &event, H_ENTER, entry.c_str());
  ::history(history_, &event, H_SAVE, history_file_.c_str());
}

}  // namespace sextant::cli
