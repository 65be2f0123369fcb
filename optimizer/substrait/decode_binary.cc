#include <google/protobuf/io/coded_stream.h>

#include <deque>
#include <limits>
#include <vector>

#include "optimizer/substrait/decode.h"
#include "optimizer/substrait/wire_check.h"

namespace sextant::substrait {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

class UnknownFieldCheck {
 public:
  explicit UnknownFieldCheck(Path& path) : path_(path) {}

  void check(const Message& message, size_t depth = 0) {
    const auto* reflection = message.GetReflection();
    if (const auto& unknown = reflection->GetUnknownFields(message); !unknown.empty()) {
      unsupported("field ", unknown.field(0).number(), " of ", message.GetDescriptor()->name());
    }
    if (depth == fields_.size()) fields_.emplace_back();
    reflection->ListFields(message, &fields_[depth]);
    for (const FieldDescriptor* field : fields_[depth]) {
      if (field->enum_type() != nullptr) {
        const int number = reflection->GetEnumValue(message, field);
        if (field->enum_type()->FindValueByNumber(number) == nullptr)
          unsupported(field->name(), " ", number);
      }
      if (field->message_type() == nullptr || is_ignored(*field->message_type())) continue;
      const bool repeated = field->is_repeated();
      for (int i = 0; i < (repeated ? reflection->FieldSize(message, field) : 1); ++i) {
        path_.enter(field->name(), repeated ? i : Path::kNoIndex);
        check(repeated ? reflection->GetRepeatedMessage(message, field, i)
                       : reflection->GetMessage(message, field),
              depth + 1);
        path_.leave();
      }
    }
  }

 private:
  Path& path_;
  std::deque<std::vector<const FieldDescriptor*>> fields_;  // a list for each depth, reused
};

}  // namespace

void decode_binary(std::string_view bytes, Message& message, Path& path) {
  if (bytes.size() > std::numeric_limits<int>::max()) malformed("it is larger than 2 GiB");
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size()));
  input.SetRecursionLimit(kMaxMessageDepth);
  if (!message.ParseFromCodedStream(&input) || !input.ConsumedEntireMessage()) {
    malformed("it is not a Substrait plan in binary or JSON, or it is nested more than ",
              kMaxMessageDepth, " deep");
  }
  // Reflection takes several times as long as parsing, so it runs only if the fast test fails, to
  // find the field to report.
  if (!has_only_declared_fields(bytes, *message.GetDescriptor()))
    UnknownFieldCheck(path).check(message);
}

}  // namespace sextant::substrait
