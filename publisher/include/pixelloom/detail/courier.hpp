#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "pixelloom/detail/capture.hpp"

namespace loom::detail {

/// One publish whose numbers are still on an accelerator.
class Parcel {
 public:
  /// Queues one copy for each device and type, behind the trainer's own work.
  Parcel(std::shared_ptr<const Capture> capture, std::int64_t step, std::vector<std::string> names,
         const std::vector<at::Tensor>& scalars)
      : capture_(std::move(capture)), step_(step), names_(std::move(names)) {
    std::vector<std::vector<at::Tensor>> groups;
    const auto add = [&](const at::Tensor& piece) {
      const auto alike = [&](const auto& group) {
        return group[0].device() == piece.device() && group[0].dtype() == piece.dtype();
      };
      auto group = std::find_if(groups.begin(), groups.end(), alike);
      if (group == groups.end()) group = groups.emplace(group);
      group->push_back(piece);
      pieces_.emplace_back(group - groups.begin(), piece.numel());
    };
    for (const Capture::Leaf& leaf : capture_->leaves) add(leaf.span);
    for (const at::Tensor& scalar : scalars) add(scalar.detach().reshape({1}));
    for (const auto& group : groups) fences_.emplace_back(copies_.emplace_back(at::cat(group)).device());
  }

  void wait() const {
    for (const Fence& fence : fences_) fence.wait();
  }

  void deliver(loom_watch* watch) {
    for (at::Tensor& copy : copies_) {
      const c10::StreamGuard stream(side_stream(copy.device()));
      copy = to_host(copy);
    }
    std::vector<std::int64_t> used(copies_.size());
    std::vector<loom_array> leaves;
    std::vector<loom_scalar> scalars;
    for (const auto& [group, count] : pieces_) {
      const at::Tensor piece =
          copies_[group].narrow(0, std::exchange(used[group], used[group] + count), count);
      if (leaves.size() < capture_->leaves.size()) {
        leaves.push_back(array_of(piece));
      } else {
        scalars.push_back({names_[scalars.size()].c_str(), piece.item<double>()});
      }
    }
    loom_publish(watch, capture_->network.get(), leaves.data(), leaves.size(), step_, scalars.data(),
                 scalars.size());
  }

 private:
  std::shared_ptr<const Capture> capture_;
  std::int64_t step_;
  std::vector<std::string> names_;
  /// The copy and the length of each leaf, then of each scalar.
  std::vector<std::pair<std::size_t, std::int64_t>> pieces_;
  std::vector<at::Tensor> copies_;
  std::vector<Fence> fences_;
};

/// A thread that waits for the accelerator in the trainer's place. It delivers the newest parcel, and the
/// last one always.
class Courier {
 public:
  explicit Courier(loom_watch* watch) : thread_([this, watch] { run(watch); }) {}
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;

  ~Courier() {
    {
      const std::scoped_lock lock(mutex_);
      closing_ = true;
    }
    changed_.notify_one();
    thread_.join();
  }

  void send(std::unique_ptr<Parcel> parcel) {
    const std::scoped_lock lock(mutex_);
    waiting_.swap(parcel);
    if (!parcel) changed_.notify_one();
  }

 private:
  void run(loom_watch* watch) {
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [&] { return waiting_ || closing_; });
      std::unique_ptr<Parcel> parcel = std::move(waiting_);
      if (!parcel) return;
      lock.unlock();
      std::chrono::steady_clock::duration rest = std::chrono::milliseconds(4);
      try {
        parcel->wait();
        const auto start = std::chrono::steady_clock::now();
        parcel->deliver(watch);
        rest =
            std::max(rest, 4 * (std::chrono::steady_clock::now() - start));  // Leaves the bus to the trainer.
      } catch (const std::exception& error) {
        loom_watch_set_error(watch, reason_of(error).c_str());
      }
      parcel.reset();
      lock.lock();
      changed_.wait_for(lock, rest, [&] { return closing_; });
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::unique_ptr<Parcel> waiting_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace loom::detail
