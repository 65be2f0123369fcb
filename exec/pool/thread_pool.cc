#include "exec/pool/thread_pool.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <system_error>
#include <vector>

#include "optimizer/ir/plan_builder.h"

namespace sextant::exec {
namespace {

namespace asio = boost::asio;

void* run_pool_thread(void* jobs) {
  constexpr int kNiceness = 10;
  pthread_setname_np(pthread_self(), "sextant-exec");
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kNiceness);
  static_cast<asio::io_context*>(jobs)->run();
  return nullptr;
}

}  // namespace

struct ThreadPool::State {
  asio::io_context jobs;
  asio::executor_work_guard<asio::io_context::executor_type> open{jobs.get_executor()};
  std::vector<pthread_t> threads;

  ~State() {
    open.reset();
    for (const pthread_t thread : threads) pthread_join(thread, nullptr);
  }
};

ThreadPool::ThreadPool(uint32_t threads) : state_(std::make_unique<State>()) {
  // Setting up a query recurses as deep as planning it did.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kPlannerStackBytes);
  int error = 0;
  while (error == 0 && state_->threads.size() < threads) {
    pthread_t thread{};
    error = pthread_create(&thread, &attributes, run_pool_thread, &state_->jobs);
    if (error == 0) state_->threads.push_back(thread);
  }
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    throw std::system_error(error, std::system_category(), "cannot start the executor's threads");
  }
}

ThreadPool::~ThreadPool() = default;

void ThreadPool::post(Job job) { asio::post(state_->jobs, std::move(job)); }

std::shared_ptr<void> ThreadPool::post_at(std::chrono::steady_clock::time_point time, Job job) {
  auto timer = std::make_shared<asio::steady_timer>(state_->jobs, time);
  timer->async_wait([job = std::move(job)](boost::system::error_code cancelled) mutable {
    if (!cancelled) job();
  });
  return timer;
}

}  // namespace sextant::exec
