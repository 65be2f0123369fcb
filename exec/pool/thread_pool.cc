#include "exec/pool/thread_pool.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <mutex>
#include <system_error>
#include <vector>

#include "optimizer/ir/plan_builder.h"

namespace sextant::exec {
namespace {

namespace asio = boost::asio;

void* run_pool_thread(void* argument) {
  constexpr int kNiceness = 10;
  const std::unique_ptr<ThreadPool::Job> body(static_cast<ThreadPool::Job*>(argument));
  pthread_setname_np(pthread_self(), "sextant-exec");
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, getpid()) + kNiceness);
  (*body)();
  return nullptr;
}

pthread_t start_pool_thread(ThreadPool::Job body) {
  // Compiling a plan recurses as deeply as planning did, so it needs as large a stack.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kPlannerStackBytes);
  auto* argument = new ThreadPool::Job(std::move(body));
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run_pool_thread, argument);
  pthread_attr_destroy(&attributes);
  if (error == 0) return thread;
  delete argument;
  throw std::system_error(error, std::system_category(), "cannot start the executor's threads");
}

}  // namespace

struct ThreadPool::State {
  asio::io_context jobs;
  asio::executor_work_guard<asio::io_context::executor_type> open{jobs.get_executor()};
  std::vector<pthread_t> threads;
  std::mutex mutex;
  std::vector<pthread_t> stand_ins;

  ~State() {
    open.reset();
    for (const pthread_t thread : threads) pthread_join(thread, nullptr);
    // The regular threads have ended, so no job is left to add a stand-in, and no lock is needed.
    for (const pthread_t thread : stand_ins) pthread_join(thread, nullptr);
  }
};

ThreadPool::ThreadPool(uint32_t threads) : state_(std::make_unique<State>()) {
  while (state_->threads.size() < threads) {
    state_->threads.push_back(start_pool_thread([&jobs = state_->jobs] { jobs.run(); }));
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

std::shared_ptr<void> ThreadPool::add_stand_in() {
  auto handle = std::make_shared<bool>();
  const std::scoped_lock lock(state_->mutex);
  std::erase_if(state_->stand_ins,
                [](pthread_t thread) { return pthread_tryjoin_np(thread, nullptr) == 0; });
  state_->stand_ins.push_back(
      start_pool_thread([&jobs = state_->jobs, is_wanted = std::weak_ptr(handle)] {
        while (!is_wanted.expired()) jobs.run_one_for(std::chrono::milliseconds(50));
      }));
  return handle;
}

}  // namespace sextant::exec
