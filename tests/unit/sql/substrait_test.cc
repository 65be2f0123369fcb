#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>

#include "optimizer/substrait/decode.h"
#include "optimizer/substrait/substrait_import.h"
#include "sextant/substrait/v1/plan.pb.h"
#include "tests/unit/sql/fixture.h"

// Decoding. What plans mean is tested by running them, in tests/sql.

namespace sextant::sql {
namespace {

constexpr std::string_view kReadDept =
    R"({"read": {"namedTable": {"names": ["DEPT"]}, "base_schema": {"names": ["ID"], "struct": {"types": [{"i64": {}}]}}}})";

std::string plan_of(std::string_view rel) {
  return absl::StrCat(R"({"relations": [{"root": {"names": ["x"], "input": )", rel, "}}]}");
}

substrait::v1::Plan decoded(std::string_view json) {
  substrait::v1::Plan plan;
  substrait::Path path;
  substrait::decode_json(json, plan, path);
  return plan;
}

std::string imported(std::string_view plan) {
  PlanContext context{{.catalog = test_catalog()}};
  try {
    return describe_result(context, import_substrait(context, plan));
  } catch (const Error& error) {
    return describe_error(error);
  }
}

TEST(Substrait, NestsPastProtobufsLimitInBothForms) {
  std::string rel(kReadDept);
  for (int i = 0; i < 200; ++i)
    rel = absl::StrCat(R"({"fetch": {"count": "5", "input": )", rel, "}}");
  EXPECT_EQ(imported(plan_of(rel)), "x bigint");
  EXPECT_EQ(imported(decoded(plan_of(rel)).SerializeAsString()), "x bigint");
}

TEST(Substrait, RefusesUnknownBinaryFieldsOutsideHints) {
  substrait::v1::Plan plan = decoded(plan_of(kReadDept));
  substrait::v1::ReadRel& read =
      *plan.mutable_relations(0)->mutable_root()->mutable_input()->mutable_read();
  read.mutable_common()->mutable_hint()->mutable_unknown_fields()->AddVarint(1, 7);
  EXPECT_EQ(imported(plan.SerializeAsString()), "x bigint");
  read.mutable_advanced_extension()->mutable_unknown_fields()->AddLengthDelimited(2, "");
  EXPECT_EQ(imported(plan.SerializeAsString()),
            "UNIMPLEMENTED: at plan.relations[0].root.input.read.advanced_extension: field 2 of "
            "AdvancedExtension is not supported");
}

TEST(Substrait, RefusesAnUnknownBinaryValueAndAFieldOfAnotherWireType) {
  substrait::v1::Plan plan = decoded(plan_of(kReadDept));
  substrait::v1::ReadRel& read =
      *plan.mutable_relations(0)->mutable_root()->mutable_input()->mutable_read();
  substrait::v1::StructType& schema = *read.mutable_base_schema()->mutable_struct_();
  schema.GetReflection()->SetEnumValue(&schema,
                                       schema.GetDescriptor()->FindFieldByName("nullability"), 3);
  EXPECT_THAT(imported(plan.SerializeAsString()),
              testing::EndsWith("nullability 3 is not supported"));
  schema.clear_nullability();
  read.mutable_unknown_fields()->AddVarint(substrait::v1::ReadRel::kFilterFieldNumber, 0);
  EXPECT_THAT(imported(plan.SerializeAsString()),
              testing::EndsWith("field 3 of ReadRel is not supported"));
}

TEST(Substrait, BinaryMayStartLikeJson) {
  substrait::v1::Plan plan = decoded(plan_of(kReadDept));
  substrait::v1::ExtensionUri& uri = *plan.add_extension_uris();
  uri.set_uri(std::string('{' - 2, 'x'));
  ASSERT_THAT(plan.SerializeAsString(), testing::StartsWith("\n{"));
  EXPECT_EQ(imported(plan.SerializeAsString()), "x bigint");
  EXPECT_EQ(imported("\n" + plan_of(kReadDept)), "x bigint");
}

TEST(Substrait, RefusesEveryTruncation) {
  const std::string json = plan_of(kReadDept);
  for (const std::string& whole : {json, decoded(json).SerializeAsString()}) {
    for (size_t size = 0; size < whole.size(); ++size) {
      EXPECT_THAT(imported(whole.substr(0, size)), testing::StartsWith("INVALID: at plan"));
    }
  }
}

}  // namespace
}  // namespace sextant::sql
