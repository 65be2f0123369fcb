#include "optimizer/substrait/wire_check.h"

#include <absl/container/node_hash_map.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "optimizer/substrait/decode.h"
#include "sextant/substrait/v1/plan.pb.h"

namespace sextant::substrait {
namespace {

enum class WireType : uint8_t { Varint = 0, Fixed64 = 1, Sized = 2, Fixed32 = 5, Undeclared = 8 };

struct FieldLayout {
  WireType wire_type = WireType::Undeclared;
  const google::protobuf::EnumDescriptor* values = nullptr;
  const std::vector<FieldLayout>* fields = nullptr;  // set for a message that is not ignored
};
using Layout = std::vector<FieldLayout>;  // by field number
using Layouts = absl::node_hash_map<const google::protobuf::Descriptor*, Layout>;

WireType wire_type_of(const google::protobuf::FieldDescriptor& field) {
  using Field = google::protobuf::FieldDescriptor;
  if (field.is_repeated() || field.cpp_type() == Field::CPPTYPE_MESSAGE ||
      field.cpp_type() == Field::CPPTYPE_STRING) {
    return WireType::Sized;
  }
  if (field.type() == Field::TYPE_FLOAT) return WireType::Fixed32;
  return field.type() == Field::TYPE_DOUBLE ? WireType::Fixed64 : WireType::Varint;
}

const Layout& add_layout(const google::protobuf::Descriptor& type, Layouts& layouts) {
  const auto [entry, is_new] = layouts.try_emplace(&type);
  Layout& layout = entry->second;
  for (int i = 0; is_new && i < type.field_count(); ++i) {
    const google::protobuf::FieldDescriptor& field = *type.field(i);
    const google::protobuf::Descriptor* inner = field.message_type();
    layout.resize(std::max<size_t>(layout.size(), field.number() + 1));
    layout[field.number()] = {
        wire_type_of(field), field.enum_type(),
        inner != nullptr && !is_ignored(*inner) ? &add_layout(*inner, layouts) : nullptr};
  }
  return layout;
}

uint64_t take_varint(std::string_view& bytes) {
  uint64_t value = 0;
  for (unsigned shift = 0; !bytes.empty() && shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) break;
  }
  return value;
}

bool fits_layout(std::string_view bytes, const Layout& layout) {
  while (!bytes.empty()) {
    const uint64_t tag = take_varint(bytes);
    if (tag / 8 >= layout.size()) return false;
    const FieldLayout& field = layout[tag / 8];
    if (field.wire_type != static_cast<WireType>(tag % 8)) return false;
    if (field.wire_type == WireType::Varint) {
      const auto value = static_cast<int>(take_varint(bytes));
      if (field.values != nullptr && field.values->FindValueByNumber(value) == nullptr)
        return false;
      continue;
    }
    uint64_t size = field.wire_type == WireType::Fixed32 ? sizeof(float) : sizeof(double);
    if (field.wire_type == WireType::Sized) size = take_varint(bytes);
    if (size > bytes.size()) return false;
    if (field.fields != nullptr && !fits_layout(bytes.substr(0, size), *field.fields)) return false;
    bytes.remove_prefix(size);
  }
  return true;
}

}  // namespace

bool has_only_declared_fields(std::string_view bytes, const google::protobuf::Descriptor& type) {
  static const Layouts kLayouts = [] {
    Layouts layouts;
    add_layout(*v1::Plan::descriptor(), layouts);
    return layouts;
  }();
  return fits_layout(bytes, kLayouts.at(&type));
}

}  // namespace sextant::substrait
