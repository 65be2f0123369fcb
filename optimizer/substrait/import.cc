#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include "optimizer/dialects/substrait_producers.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/substrait/decode.h"
#include "optimizer/substrait/reader.h"
#include "optimizer/substrait/substrait_import.h"

namespace sextant {
namespace {

// JSON may start with a newline and a brace, but so does a binary plan whose first field is 123
// bytes long. The next byte tells them apart: JSON has a quoted name, and binary has a field's tag.
bool is_json(std::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  if (!absl::ConsumePrefix(&text, "{")) return false;
  return text.empty() || !absl::ascii_iscntrl(text.front()) || absl::ascii_isspace(text.front());
}

}  // namespace

LogicalQuery import_substrait(PlanContext& context, std::string_view plan,
                              std::span<const Value> parameters) {
  using substrait::ProjectStyle;
  const PlanningMeter meter(context);
  // The arena has large blocks, since decoded messages take many times the size of their encoding.
  google::protobuf::ArenaOptions blocks;
  blocks.start_block_size = blocks.max_block_size = size_t{64} << 10U;
  google::protobuf::Arena arena(blocks);
  auto& message = *google::protobuf::Arena::Create<substrait::v1::Plan>(&arena);
  const auto locating = [](const auto& work) {
    substrait::Path path;
    try {
      return work(path);
    } catch (const Error& error) {
      throw path.locate(error);
    }
  };
  const auto read = [&](ProjectStyle style) {
    return locating([&](substrait::Path& path) {
      return substrait::Reader(context, message, parameters, style, path).read();
    });
  };

  const std::string_view text = absl::StripPrefix(plan, "\xEF\xBB\xBF");
  locating([&](substrait::Path& path) {
    is_json(text) ? substrait::decode_json(text, message, path)
                  : substrait::decode_binary(plan, message, path);
  });
  if (!may_replace_fields(message.version().producer())) return read(ProjectStyle::Appending);

  // These producers' version numbers do not show which ProjectStyle they use. Replacing is tried
  // first, because it fails on a plan that appends: such a plan reads its last computed field at an
  // index that is then out of range.
  try {
    return read(ProjectStyle::Replacing);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::InvalidArgument) throw;
    try {
      return read(ProjectStyle::Appending);
    } catch (const Error&) {
      throw error;
    }
  }
}

}  // namespace sextant
