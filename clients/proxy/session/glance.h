#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace sextant::proxy {

// What a statement's tokens tell. Every statement gets this one pass, and few get more.
struct Glance {
  // It is one statement, of a kind that Sextant plans, and has a FROM.
  bool may_gain = false;
  // It is one query, and has no word by which that could write. Its functions still might.
  bool only_reads = false;
  bool has_parameters = false;
  // It has a literal such as 'today', which PostgreSQL reads once, when it parses the statement.
  bool has_relative_time = false;
  // Where the query begins, if the statement is an EXPLAIN of one; otherwise 0.
  size_t explained_at = 0;
  // A hash of the query without its literals. Two shapes that collide can cost only time.
  uint64_t shape = 0;
};

Glance glance_at(std::string_view statement);

// Whether it has the comment /* sextant: off */.
bool opts_out(std::string_view statement);

}  // namespace sextant::proxy
