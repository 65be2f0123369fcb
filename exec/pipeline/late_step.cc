#include "exec/pipeline/step.h"

namespace sextant::exec {
namespace {

class LateStep final : public Step {
 public:
  explicit LateStep(std::function<std::vector<std::unique_ptr<Step>>()> steps)
      : steps_(std::move(steps)) {}

  size_t start() override { return 0; }
  std::unique_ptr<Task> make_task() override { return nullptr; }
  std::vector<std::unique_ptr<Step>> successors() override { return steps_(); }

 private:
  std::function<std::vector<std::unique_ptr<Step>>()> steps_;
};

}  // namespace

std::unique_ptr<Step> make_late_step(std::function<std::vector<std::unique_ptr<Step>>()> steps) {
  return std::make_unique<LateStep>(std::move(steps));
}

}  // namespace sextant::exec
