#pragma once

#include <string_view>

// Which fields Sextant quotes when it writes CSV, so that it reads them back as they were. Beside
// those that RFC 4180 names, it quotes text that would change if it were read as a value: "1.10"
// and "NULL", but not 110. The reader takes such quotes for a sign of text, in a file that has no
// others.

namespace sextant {

// It holds a quote, a line end or something that could be taken for the delimiter.
bool has_csv_syntax(std::string_view text);

bool text_needs_quotes(std::string_view text);
bool name_needs_quotes(std::string_view name);

// Whether it prints alike whichever type it is read as.
bool keeps_spelling(std::string_view text);

}  // namespace sextant
