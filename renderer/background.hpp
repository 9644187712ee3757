#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "schema/snapshot.hpp"

namespace loom {

/// Works out the result of the newest job on a thread of its own, so that the interface never waits for it.
template <class Job, class Result>
class Background {
 public:
  struct Done {
    Job job;
    Result result;
  };

  /// After each job it rests for `rest_factor` times as long as that took, and at least `least_rest`.
  Background(const std::function<Result(const Job&)>& work, const std::function<void()>& on_done,
             double rest_factor = 0, Seconds least_rest = {})
      : thread_(
            [=, this](const std::stop_token& stop) { run(stop, work, on_done, rest_factor, least_rest); }) {}

  /// Returns the last finished job, which may be an earlier one, or null.
  std::shared_ptr<const Done> want(Job job) {
    const std::scoped_lock lock(mutex_);
    if (wanted_ != job) {
      wanted_ = std::move(job);
      fresh_ = true;
      changed_.notify_one();
    }
    return done_;
  }

 private:
  void run(const std::stop_token& stop, const std::function<Result(const Job&)>& work,
           const std::function<void()>& on_done, double rest_factor, Seconds least_rest) {
    for (std::unique_lock lock(mutex_);
         changed_.wait(lock, stop, [&] { return std::exchange(fresh_, false); }) && !stop.stop_requested();) {
      const Job job = wanted_;
      lock.unlock();
      const Clock::time_point start = Clock::now();
      std::shared_ptr<const Done> done;
      try {
        done = std::make_shared<const Done>(job, work(job));
      } catch (const std::exception&) {
        done = nullptr;  // No memory, or a damaged record. What is shown of it goes, and the picture stays.
      }
      lock.lock();
      done_ = std::move(done);
      on_done();
      changed_.wait_for(lock, stop, std::max<Seconds>(least_rest, rest_factor * (Clock::now() - start)),
                        [] { return false; });
    }
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  Job wanted_{};
  bool fresh_ = false;
  std::shared_ptr<const Done> done_;
  std::jthread thread_;
};

}  // namespace loom
