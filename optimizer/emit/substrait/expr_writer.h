#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "optimizer/emit/substrait/terms.h"
#include "optimizer/ir/expr_factory.h"
#include "optimizer/ir/operators.h"
#include "sextant/substrait/v1/plan.pb.h"

namespace sextant::substrait {

// A call of a scalar, aggregate or window function.
struct Invocation {
  std::string_view extension;  // a standard one, such as "string"; empty for any other function
  std::string name;            // with its signature, such as "lower:str"
  Terms args;
  DataType result;
  std::vector<std::string_view> enums;  // the arguments that come first
  std::string_view options;             // such as "overflow=ERROR on_domain_error=ERROR"
  bool never_null = false;
};

// Writes the expressions of one plan, and declares their functions in it. This class writes the
// constructs that all consumers read alike, and a subclass for each consumer writes the rest.
class ExprWriter {
 public:
  // `own_extension` is the URN of the functions that are not standard.
  ExprWriter(ExprFactory& exprs, v1::Plan& plan, std::string_view own_extension)
      : exprs_(exprs), plan_(plan), own_extension_(own_extension) {}
  ExprWriter(const ExprWriter&) = delete;
  ExprWriter& operator=(const ExprWriter&) = delete;
  virtual ~ExprWriter() = default;

  // Sets the input fields to which column references in later expressions refer.
  void read_from(ColumnList fields);
  Term write(const Expr* expr);
  Terms write(ExprList exprs);
  Term is_true(const Expr* condition);
  v1::SortField sort_field(SortKey key);

  // Returns a call of the aggregate or window function whose SQL name is `name`.
  virtual Invocation measure(std::string_view name, ExprList args, DataType result) = 0;
  template <typename Message>
  void write_call(Invocation call, Message& out);

 protected:
  virtual Term call(const Expr* expr) = 0;
  virtual Term cast(const Expr* expr) = 0;
  virtual Term parameter(const Expr* expr) = 0;
  virtual Term case_when(ExprList parts) { return if_then_term(write(parts)); }
  virtual bool has_truth_tests() const { return true; }

  Term scalar(Invocation call);
  ExprFactory& exprs() { return exprs_; }

 private:
  Term comparison(const Expr* expr);
  Term connective(const Expr* expr);
  Term coalesce(const Expr* expr);
  Term test(std::string name, Terms args);
  uint32_t anchor(const Invocation& call);
  static void write_options(std::string_view options,
                            google::protobuf::RepeatedPtrField<v1::FunctionOption>& out);

  ExprFactory& exprs_;
  v1::Plan& plan_;
  std::string_view own_extension_;
  absl::flat_hash_map<ColumnId, int> positions_;
  absl::flat_hash_map<std::string_view, uint32_t> extensions_;
  absl::flat_hash_map<std::pair<std::string_view, std::string>, uint32_t> functions_;
  size_t written_ = 0;
};

// Whether `name` is in the space-separated list `names`.
bool is_among(std::string_view name, std::string_view names);

std::unique_ptr<ExprWriter> standard_writer(ExprFactory& exprs, v1::Plan& plan);
std::unique_ptr<ExprWriter> datafusion_writer(ExprFactory& exprs, v1::Plan& plan);

// random() < 0, which DataFusion can neither fold nor move.
const Expr* volatile_false(ExprFactory& exprs);

template <typename Message>
void ExprWriter::write_call(Invocation call, Message& out) {
  out.set_function_reference(anchor(call));
  for (const std::string_view choice : call.enums) out.add_arguments()->set_enum_(choice);
  for (Term& arg : call.args) *out.add_arguments()->mutable_value() = std::move(arg.message);
  write_options(call.options, *out.mutable_options());
  *out.mutable_output_type() = type_message(
      call.result, call.never_null ? v1::NULLABILITY_REQUIRED : v1::NULLABILITY_NULLABLE);
}

}  // namespace sextant::substrait
