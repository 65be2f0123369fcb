#include <atomic>

#include "exec/pipeline/step.h"

namespace sextant::exec {
namespace {

class ParallelStep final : public Step {
 public:
  ParallelStep(QueryContext& context, uint32_t node, std::function<size_t()> count,
               std::function<void(size_t)> work)
      : context_(context), node_(node), count_(std::move(count)), work_(std::move(work)) {}

  size_t start() override { return items_ = count_(); }
  std::unique_ptr<Task> make_task() override { return std::make_unique<ItemTask>(*this); }

 private:
  class ItemTask final : public Task {
   public:
    explicit ItemTask(ParallelStep& step) : step_(step) {}

    Progress run(Clock::time_point until) override {
      for (size_t item = step_.next_++; item < step_.items_; item = step_.next_++) {
        const Clock::time_point start = Clock::now();
        step_.work_(item);
        step_.context_.add_actuals(step_.node_, {.nanos = nanos_since(start)});
        if (Clock::now() >= until) return Progress::Yielded;
      }
      return Progress::Done;
    }

   private:
    ParallelStep& step_;
  };

  QueryContext& context_;
  uint32_t node_;
  std::function<size_t()> count_;
  std::function<void(size_t)> work_;
  size_t items_ = 0;
  std::atomic<size_t> next_ = 0;
};

}  // namespace

std::unique_ptr<Step> make_parallel_step(QueryContext& context, uint32_t node,
                                         std::function<size_t()> count,
                                         std::function<void(size_t)> work) {
  return std::make_unique<ParallelStep>(context, node, std::move(count), std::move(work));
}

}  // namespace sextant::exec
