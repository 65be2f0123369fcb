// The calls with which people inspect and manage the plan history: list, show, pin and forget.

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <cmath>

#include "optimizer/wire/statistics_message.h"
#include "server/history/history_calls.h"
#include "server/history/shape_of.h"
#include "statsstore/history/policy.h"

namespace sextant::server {
namespace {

Error no_such_shape(std::string_view name) {
  return {ErrorCode::NotFound, absl::StrCat("the history has no shape ", name)};
}

uint64_t shape_named(const ShapeStore& shapes, const std::string& start) {
  constexpr size_t kDigits = 16;
  if (start.empty() || start.size() > kDigits ||
      !std::ranges::all_of(start, absl::ascii_isxdigit)) {
    throw Error(
        ErrorCode::InvalidArgument,
        "a shape is named by up to 16 hexadecimal digits, as `sextant history list` shows them");
  }
  const auto filled_with = [&](char digit) {
    constexpr int kBase = 16;
    return std::stoull(start + std::string(kDigits - start.size(), digit), nullptr, kBase);
  };
  const std::vector<uint64_t> ids = shapes.ids_between(filled_with('0'), filled_with('f'), 2);
  if (ids.empty()) throw no_such_shape(start);
  if (ids.size() > 1)
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("several shapes start with ", start, "; give more digits"));
  return ids.front();
}

void write_class(const history::Shape& shape, const history::LiteralClass& literals,
                 v1::Shape::LiteralClass& out) {
  out.set_expected_seconds(std::exp2(literals.situation().log_seconds()));
  out.set_runs(literals.runs());
  for (const history::Timing& timing : literals.timings()) {
    const uint32_t number = timing.candidate();
    v1::Shape::Candidate& candidate = *out.add_candidates();
    candidate.set_number(number);
    candidate.set_name(number == history::kOriginal
                           ? "as written"
                           : history::candidate_numbered(shape, number).name());
    candidate.set_runs(timing.runs());
    candidate.mutable_seconds()->Assign(timing.seconds().begin(), timing.seconds().end());
    candidate.set_chosen(shape.has_pinned()
                             ? number == shape.pinned()
                             : literals.has_baseline() && number == literals.baseline());
    candidate.set_verdict(history::verdict_on(shape, literals, timing));
  }
}

void write_shape(uint64_t id, const history::Shape& shape, v1::Shape& out) {
  out.set_id(shape_name(id));
  out.set_text(shape.text());
  out.set_engine(shape.engine());
  out.set_database(shape.database());
  out.set_runs(shape.runs());
  out.set_used_seconds(shape.used_seconds());
  out.set_saved_seconds(shape.saved_seconds());
  if (shape.has_estimated_saving_seconds())
    out.set_estimated_saving_seconds(shape.estimated_saving_seconds());
  write_moment(shape.last_used(), *out.mutable_last_used());
  if (shape.has_pinned()) out.set_pinned(shape.pinned());
  for (const history::LiteralClass& literals : shape.classes())
    write_class(shape, literals, *out.add_classes());
}

}  // namespace

void answer(HistoryArea& area, const Call& /*call*/, const v1::ListShapesRequest& request,
            v1::ListShapesResponse& response) {
  constexpr uint32_t kUsualLimit = 20;
  constexpr uint32_t kGreatestLimit = 10'000;
  if (request.limit() > kGreatestLimit)
    throw Error(ErrorCode::InvalidArgument, "at most 10,000 shapes can be listed");
  history::Shape shape;
  for (const uint64_t id : area.shapes.top(request.limit() > 0 ? request.limit() : kUsualLimit,
                                           request.by_time_saved())) {
    if (area.shapes.read(id, shape)) write_shape(id, shape, *response.add_shapes());
  }
  response.set_total(area.shapes.size().shapes);
}

void answer(HistoryArea& area, const Call& /*call*/, const v1::GetShapeRequest& request,
            v1::GetShapeResponse& response) {
  const uint64_t id = shape_named(area.shapes, request.id());
  history::Shape shape;
  if (!area.shapes.read(id, shape)) throw no_such_shape(request.id());
  write_shape(id, shape, *response.mutable_shape());
}

void answer(HistoryArea& area, const Call& /*call*/, const v1::PinShapeRequest& request,
            v1::PinShapeResponse& /*response*/) {
  area.shapes.change(shape_named(area.shapes, request.id()), [&](history::Shape& shape) {
    if (shape.classes().empty()) throw no_such_shape(request.id());
    const uint32_t number = request.candidate();
    if (history::candidate_numbered(shape, number).number() != number)
      throw Error(ErrorCode::NotFound, absl::StrCat("the shape has no candidate ", number));
    request.has_candidate() ? shape.set_pinned(number) : shape.clear_pinned();
  });
}

void answer(HistoryArea& area, const Call& /*call*/, const v1::ForgetShapesRequest& request,
            v1::ForgetShapesResponse& response) {
  std::vector<uint64_t> ids;
  if (request.all()) ids = area.shapes.ids_between(0, UINT64_MAX, SIZE_MAX);
  for (const std::string& name : request.ids()) ids.push_back(shape_named(area.shapes, name));
  response.set_forgotten(area.shapes.forget(ids));
}

}  // namespace sextant::server
