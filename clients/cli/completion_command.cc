#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <iostream>
#include <memory>

#include "clients/cli/commands.h"

namespace sextant::cli {
namespace {

// The choices that a flag's help lists in braces, separated by spaces.
std::string choices_of(const CLI::Option& flag) {
  const std::string type = flag.get_type_name();
  const size_t open = type.find('{');
  if (open == std::string::npos) return "";
  std::string choices = type.substr(open + 1, type.find('}') - open - 1);
  std::ranges::replace(choices, ',', ' ');
  return choices;
}

// Appends the branches of a shell `case` that matches the words typed so far, which have the form
// "COMMAND... PREVIOUS_WORD". Subcommands come before their parent, so the longest match wins.
void add_cases(const CLI::App& command, const std::string& path, std::string& cases) {
  std::vector<std::string> words;
  for (const CLI::App* below : command.get_subcommands({})) {
    add_cases(*below, absl::StrCat(path, below->get_name(), " "), cases);
    words.push_back(below->get_name());
  }
  std::vector<std::string> flags;
  for (const CLI::Option* flag : command.get_options()) {
    for (const std::string& name : flag->get_lnames()) flags.push_back("--" + name);
    if (const std::string choices = choices_of(*flag); !choices.empty() && flag->nonpositional()) {
      absl::StrAppend(&cases, "    '", path, "'*'", flag->get_name(), " ') words='", choices,
                      "' ;;\n");
    }
  }
  absl::StrAppend(&cases, "    '", path, "'*) words='", absl::StrJoin(words, " "), "' flags='",
                  absl::StrJoin(flags, " "), "' ;;\n");
}

void print_completion(const CLI::App& program, const std::string& shell) {
  std::string cases;
  add_cases(program, "", cases);
  if (shell == "zsh") std::cout << "autoload -Uz bashcompinit && bashcompinit\n";
  std::cout << R"sh(_sextant() {
  local words='' flags='' before='' word=${COMP_WORDS[COMP_CWORD]} i
  for ((i = 1; i < COMP_CWORD; i++)); do before+="${COMP_WORDS[i]} "; done
  case $before in
)sh" << cases
            << R"sh(  esac
  [[ $word == -* ]] && words=$flags
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _sextant sextant
)sh";
}

}  // namespace

void add_completion_command(CLI::App& program) {
  const auto shell = std::make_shared<std::string>();
  CLI::App& command = *program.add_subcommand(
      "completion", "Print a shell script for tab completion of commands and flags");
  command.add_option("SHELL", *shell, "The shell to write the script for")
      ->check(CLI::IsMember({"bash", "zsh"}))
      ->required();
  command.footer("Example:\n  source <(sextant completion bash)");
  command.callback([&program, shell] { print_completion(program, *shell); });
}

}  // namespace sextant::cli
