#pragma once

#include <string_view>

// Decides which fields Sextant quotes when it writes CSV, so that it reads them back unchanged.
// Besides those that RFC 4180 requires, it quotes text that would change if it were parsed as a
// value: "1.10" would become 1.1 and "NULL" would become NULL, while 110 prints the same either
// way. If a file has quotes only where these rules put them, the reader takes a quoted field to be
// text.

namespace sextant {

// Whether the text contains a quote, a line break, or a character that could be taken for the
// delimiter.
bool has_csv_syntax(std::string_view text);

bool text_needs_quotes(std::string_view text);
bool name_needs_quotes(std::string_view name);

// Whether the text prints the same whichever type is inferred for it, as 110 and 2024-01-31 do.
bool keeps_spelling(std::string_view text);

}  // namespace sextant
