#include "server/work_pool.h"

#include <absl/strings/str_cat.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <mutex>
#include <system_error>
#include <vector>

#include "optimizer/ir/plan_builder.h"
#include "optimizer/types/error.h"

namespace sextant::server {

struct WorkPool::State {
  State(std::string pool_name, size_t limit, size_t most_threads)
      : name(std::move(pool_name)), max_queued(limit), max_threads(most_threads) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    keep_running.reset();
    for (const pthread_t thread : threads) pthread_join(thread, nullptr);
    const std::scoped_lock wait(admitting);
  }

  // Uses pthreads, since std::thread cannot be given a stack size. Returns the error number, or 0.
  int add_thread() {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kPlannerStackBytes);
    pthread_t thread{};
    const auto serve = [](void* state) -> void* {
      static_cast<State*>(state)->tasks.run();
      return nullptr;
    };
    const int failure = pthread_create(&thread, &attributes, serve, this);
    pthread_attr_destroy(&attributes);
    if (failure != 0) return failure;
    pthread_setname_np(thread, name.c_str());
    threads.push_back(thread);
    return 0;
  }

  void enqueue(std::move_only_function<void()> task) {
    if (const size_t wanted = std::min<size_t>(++unfinished, max_threads); wanted > 0) {
      const std::scoped_lock lock(growing);
      // Concurrent callers may take the lock in any order, so one may have to add several threads.
      // If a thread cannot be created, the task waits for an existing one.
      while (threads.size() < wanted) {
        if (add_thread() != 0) break;
      }
    }
    boost::asio::post(tasks, [this, task = std::move(task)]() mutable {
      --queued;
      task();
      --unfinished;
    });
  }

  std::string name;
  size_t max_queued;
  size_t max_threads;
  std::atomic<size_t> unfinished = 0;
  std::mutex growing;
  std::atomic<size_t> queued = 0;
  // Held during post_admitted(), and awaited by the destructor. A task can finish its call, and so
  // let the server stop, before the thread that posted the task has returned.
  std::mutex admitting;
  boost::asio::io_context tasks;
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> keep_running{
      tasks.get_executor()};
  std::vector<pthread_t> threads;
};

WorkPool::WorkPool(std::string name, uint32_t threads, size_t max_queued, uint32_t max_threads)
    : state_(std::make_unique<State>(std::move(name), max_queued, max_threads)) {
  for (uint32_t i = 0; i < threads; ++i) {
    if (const int failure = state_->add_thread(); failure != 0) {
      throw std::system_error(failure, std::generic_category(), "starting a thread");
    }
  }
}

WorkPool::~WorkPool() = default;

void WorkPool::post(std::move_only_function<void()> task) {
  if (++state_->queued > state_->max_queued) {
    --state_->queued;
    throw Error(ErrorCode::ResourceExhausted,
                absl::StrCat("the ", state_->name, " queue is full, with ", state_->max_queued,
                             " requests; try again later"));
  }
  state_->enqueue(std::move(task));
}

void WorkPool::post_admitted(std::move_only_function<void()> task) {
  const std::scoped_lock lock(state_->admitting);
  ++state_->queued;
  state_->enqueue(std::move(task));
}

const std::string& WorkPool::name() const { return state_->name; }

bool WorkPool::runs_this_thread() const {
  return state_->tasks.get_executor().running_in_this_thread();
}

size_t WorkPool::queued() const { return state_->queued; }

}  // namespace sextant::server
