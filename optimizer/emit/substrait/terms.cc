#include "optimizer/emit/substrait/terms.h"

#include <ranges>

#include "optimizer/types/calendar.h"
#include "optimizer/types/decimal.h"

namespace sextant::substrait {
namespace {

constexpr int kSecondDigits = 6;

void write_decimal(const Value& value, v1::Literal::Decimal& out) {
  auto bits = static_cast<UInt128>(value.as_unscaled());
  for (size_t i = 0; i < sizeof(bits); ++i, bits >>= 8U) {
    out.mutable_value()->push_back(static_cast<char>(bits & 0xFFU));
  }
  out.set_precision(value.type().precision);
  out.set_scale(value.type().scale);
}

void write_ticks(const Value& value, v1::Literal::Ticks& out) {
  out.set_precision(kSecondDigits);
  out.set_value(value.as_integer());
}

void write_interval(Interval span, v1::Literal::Compound& out) {
  const int64_t seconds = span.micros / kMicrosPerSecond;
  if (!exact_range(kInt32).contains(seconds)) refuse("an interval of this many seconds");
  v1::Literal::Months& months = *out.mutable_interval_year_to_month();
  months.set_years(static_cast<int32_t>(span.months / kMonthsPerYear));
  months.set_months(static_cast<int32_t>(span.months % kMonthsPerYear));
  v1::Literal::Days& days = *out.mutable_interval_day_to_second();
  days.set_days(span.days);
  days.set_seconds(static_cast<int32_t>(seconds));
  days.set_precision(kSecondDigits);
  days.set_subseconds(span.micros % kMicrosPerSecond);
}

void write_literal(const Value& value, v1::Literal& out) {
  if (value.is_null()) {
    *out.mutable_null() = type_message(value.type());
    return;
  }
  out.set_nullable(true);
  const auto narrow = [&] { return static_cast<int32_t>(value.as_integer()); };
  switch (value.type().id) {
    case TypeId::Bool: out.set_boolean(value.as_bool()); break;
    case TypeId::Int16: out.set_i16(narrow()); break;
    case TypeId::Int32: out.set_i32(narrow()); break;
    case TypeId::Int64: out.set_i64(value.as_integer()); break;
    case TypeId::Decimal: write_decimal(value, *out.mutable_decimal()); break;
    case TypeId::Float32: out.set_fp32(static_cast<float>(value.as_floating())); break;
    case TypeId::Float64: out.set_fp64(value.as_floating()); break;
    case TypeId::String: out.set_string(value.as_string()); break;
    case TypeId::Binary: out.set_binary(value.as_string()); break;
    case TypeId::Date: out.set_date(narrow()); break;
    case TypeId::Time: write_ticks(value, *out.mutable_precision_time()); break;
    case TypeId::Timestamp: write_ticks(value, *out.mutable_precision_timestamp()); break;
    case TypeId::TimestampTz: write_ticks(value, *out.mutable_precision_timestamp_tz()); break;
    case TypeId::Interval:
      write_interval(value.as_interval(), *out.mutable_interval_compound());
      break;
    case TypeId::Null:
    case TypeId::Opaque: refuse("a value of an opaque type");
  }
}

}  // namespace

v1::Type type_message(DataType type, v1::Nullability nullability) {
  v1::Type out;
  const auto plain = [&](auto* kind) { kind->set_nullability(nullability); };
  const auto precise = [&](auto* kind) {
    kind->set_precision(kSecondDigits);
    plain(kind);
  };
  switch (type.id) {
    case TypeId::Null:  // any type holds a NULL
    case TypeId::Bool: plain(out.mutable_bool_()); break;
    case TypeId::Int16: plain(out.mutable_i16()); break;
    case TypeId::Int32: plain(out.mutable_i32()); break;
    case TypeId::Int64: plain(out.mutable_i64()); break;
    case TypeId::Decimal:
      out.mutable_decimal()->set_precision(type.precision);
      out.mutable_decimal()->set_scale(type.scale);
      plain(out.mutable_decimal());
      break;
    case TypeId::Float32: plain(out.mutable_fp32()); break;
    case TypeId::Float64: plain(out.mutable_fp64()); break;
    case TypeId::String: plain(out.mutable_string()); break;
    case TypeId::Binary: plain(out.mutable_binary()); break;
    case TypeId::Date: plain(out.mutable_date()); break;
    case TypeId::Time: precise(out.mutable_precision_time()); break;
    case TypeId::Timestamp: precise(out.mutable_precision_timestamp()); break;
    case TypeId::TimestampTz: precise(out.mutable_precision_timestamp_tz()); break;
    case TypeId::Interval: precise(out.mutable_interval_compound()); break;
    case TypeId::Opaque: refuse("a column of an opaque type");
  }
  return out;
}

v1::Type datafusion_type(DataType type) {
  constexpr uint32_t kView = 2;
  v1::Type message = type_message(type);
  if (type == kString) message.mutable_string()->set_type_variation_reference(kView);
  if (type == kBinary) message.mutable_binary()->set_type_variation_reference(kView);
  return message;
}

std::string_view short_type_name(const Term& term) {
  if (term.message.literal().has_interval_year_to_month()) return "iyear";
  if (term.message.literal().has_interval_day_to_second()) return "iday";
  switch (term.type.id) {
    case TypeId::Null:
    case TypeId::Bool: return "bool";
    case TypeId::Int16: return "i16";
    case TypeId::Int32: return "i32";
    case TypeId::Int64: return "i64";
    case TypeId::Decimal: return "dec";
    case TypeId::Float32: return "fp32";
    case TypeId::Float64: return "fp64";
    case TypeId::String: return "str";
    case TypeId::Binary: return "vbin";
    case TypeId::Date: return "date";
    case TypeId::Time: return "pt";
    case TypeId::Timestamp: return "pts";
    case TypeId::TimestampTz: return "ptstz";
    case TypeId::Interval: return "icompound";
    case TypeId::Opaque: break;
  }
  refuse("a value of an opaque type");
}

Term literal_term(const Value& value) {
  Term term{.type = value.type()};
  write_literal(value, *term.message.mutable_literal());
  return term;
}

Term field_term(int position, DataType type) {
  Term term{.type = type};
  v1::FieldReference& reference = *term.message.mutable_selection();
  reference.mutable_direct_reference()->mutable_struct_field()->set_field(position);
  reference.mutable_root_reference();
  return term;
}

Term cast_term(Term input, DataType type) {
  Term term{.type = type};
  v1::Expression::Cast& cast = *term.message.mutable_cast();
  *cast.mutable_type() = type_message(type);
  *cast.mutable_input() = std::move(input.message);
  cast.set_failure_behavior(v1::Expression::Cast::FAILURE_BEHAVIOR_THROW_EXCEPTION);
  return term;
}

Term if_then_term(Terms branches_then_default) {
  Terms& parts = branches_then_default;
  Term term{.type = parts.back().type};
  v1::Expression::IfThen& conditional = *term.message.mutable_if_then();
  for (size_t i = 0; i + 1 < parts.size(); i += 2) {
    v1::Expression::IfThen::Clause& clause = *conditional.add_ifs();
    *clause.mutable_if_() = std::move(parts[i].message);
    *clause.mutable_then() = std::move(parts[i + 1].message);
  }
  *conditional.mutable_else_() = std::move(parts.back().message);
  return term;
}

Term in_list_term(Terms value_then_candidates) {
  Term term{.type = kBool};
  v1::Expression::SingularOrList& list = *term.message.mutable_singular_or_list();
  *list.mutable_value() = std::move(value_then_candidates.front().message);
  for (Term& candidate : value_then_candidates | std::views::drop(1)) {
    *list.add_options() = std::move(candidate.message);
  }
  return term;
}

}  // namespace sextant::substrait
