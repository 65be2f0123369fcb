#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace sextant::proxy {

// What one pass over a statement's tokens shows, without parsing. Every statement gets this pass,
// and most need nothing more.
struct Glance {
  // The text is a single statement, of a kind that Sextant plans, and has a FROM.
  bool may_gain = false;
  // The text is a single query without INTO, UPDATE or DELETE. A function that it calls might still
  // write.
  bool only_reads = false;
  bool has_parameters = false;
  // The statement has a literal such as 'today', which PostgreSQL evaluates only once, at parse
  // time.
  bool has_relative_time = false;
  // Where the query begins, if the statement is an EXPLAIN of one; otherwise 0.
  size_t explained_at = 0;
  // A hash of the query without its literals. A collision can cost time, but never change an
  // answer.
  uint64_t shape = 0;
};

Glance glance_at(std::string_view statement);

// Whether the statement has the comment /* sextant: off */.
bool opts_out(std::string_view statement);

}  // namespace sextant::proxy
