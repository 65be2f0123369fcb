#pragma once

#include <string>
#include <string_view>

#include "optimizer/types/value.h"

namespace sextant {

// How an engine writes names, types and literals. Anything that it cannot write throws
// Unimplemented. No returned text holds a NUL, which emit/sql/layout.h reserves for its marks.
class Spelling {
 public:
  explicit Spelling(std::string_view dialect) : dialect_(dialect) {}
  Spelling(const Spelling&) = delete;
  Spelling& operator=(const Spelling&) = delete;
  virtual ~Spelling() = default;

  [[noreturn]] void refuse(std::string_view construct) const;

  std::string name(std::string_view name) const;
  std::string text(std::string_view text) const;
  std::string type(DataType type) const;
  std::string cast(std::string_view text, DataType type) const;

  virtual std::string parameter(uint32_t number) const { return "$" + std::to_string(number); }

  // Writes a literal that has the value's type in the engine. For a decimal, only the scale is sure
  // to match.
  std::string typed_literal(const Value& value) const;
  // Writes the plainest literal, for where only the value matters. An integer may get a narrower
  // type.
  std::string plain_literal(const Value& value) const;

 protected:
  virtual std::string quoted_name(std::string_view name) const;
  virtual std::string quoted_text(std::string_view text) const;
  // Returns the engine's name for a type that engines spell differently, or "" if it lacks the
  // type.
  virtual std::string_view type_word(TypeId id) const = 0;
  virtual std::string binary_literal(std::string_view hex_digits) const;
  virtual std::string interval_literal(Interval span) const;
  // Whether the engine reads 1 as a 32-bit integer, and 1.5 as a decimal.
  virtual bool reads_exact_numbers() const { return true; }
  // Whether the engine has dates before the year 1 and after 9999.
  virtual bool has_distant_dates() const { return false; }

  // INTERVAL '1 months 2 days', with `plus` before each part that is not negative.
  static std::string interval_text(Interval span, std::string_view plus);

 private:
  std::string time_literal(const Value& value) const;

  std::string_view dialect_;
};

// Quotes a name as the default dialect does.
std::string quoted_name(std::string_view name);

}  // namespace sextant
