#include "clients/cli/shell.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/strip.h>

#include <chrono>
#include <csignal>
#include <iostream>

#include "clients/cli/line_editor.h"
#include "clients/cli/terminal.h"
#include "server/signal_watch.h"

namespace sextant::cli {
namespace {

bool asks_to_leave(std::string_view text) {
  const std::string word =
      absl::AsciiStrToLower(absl::StripSuffix(absl::StripAsciiWhitespace(text), ";"));
  return word == "\\q" || word == "quit" || word == "exit";
}

void run_and_report(StatementRunner& runner, const sql::StatementText& statement) {
  const auto start = std::chrono::steady_clock::now();
  grpc::ClientContext call;
  const server::SignalWatch interrupt({SIGINT}, [&] {
    call.TryCancel();
    return false;
  });
  const StatementRunner::Summary summary = runner.run(statement, call);
  const std::chrono::duration<double, std::milli> elapsed =
      std::chrono::steady_clock::now() - start;
  std::cerr << summary.command();
  if (summary.has_rows()) {
    std::cerr << ", " << summary.rows() << (summary.rows() == 1 ? " row" : " rows");
  }
  std::cerr << absl::StreamFormat(" (%.1f ms)\n", elapsed.count());
}

}  // namespace

void run_shell(StatementRunner& runner) {
  LineEditor editor;
  std::cerr << "End a statement with a semicolon. Ctrl-C cancels, and Ctrl-D leaves.\n";
  for (std::string text;;) {
    const LineEditor::Event event = editor.read(text.empty() ? "sextant> " : "    ...> ", text);
    if (event != LineEditor::Event::Line) {
      std::cerr << '\n';
      if (event == LineEditor::Event::EndOfInput) return;
      text.clear();
    }
    if (asks_to_leave(text)) return;
    const std::vector<sql::StatementText> statements = sql::split_script(text, runner.dialect());
    if (!statements.empty() && !statements.back().terminated) continue;
    if (!statements.empty()) editor.remember(std::string(absl::StripAsciiWhitespace(text)));
    try {
      for (const sql::StatementText& statement : statements) run_and_report(runner, statement);
    } catch (const std::exception& failure) {
      print_error(failure);
    }
    text.clear();
  }
}

}  // namespace sextant::cli
