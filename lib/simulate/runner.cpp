#include "simulate/runner.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "antiphon/exceptions.hpp"
#include "numerics/parallel.hpp"

namespace antiphon::detail {
namespace {

/// Consecutive trials of one network.
struct Piece {
  Count network = -1;
  Range trials;
  std::vector<Count> tallies;
};

/// Cuts the trials into tasks, each of which holds either whole networks or a part of one.
class TaskLayout {
 public:
  explicit TaskLayout(const TrialPlan& plan)
      : trials_(plan.trials),
        size_(plan.per_task),
        period_(std::min(plan.per_network, plan.trials.last + 1)) {
    if (period_ < size_) size_ = period_ = size_ / period_ * period_;
    tasks_per_period_ = (period_ + size_ - 1) / size_;
  }

  std::size_t count() const { return task_of(trials_.last) - task_of(trials_.first) + 1; }
  bool splits_networks() const { return tasks_per_period_ > 1; }

  Range trials(std::size_t index) const {
    const Count task = task_of(trials_.first) + static_cast<Count>(index);
    const Count start = task / tasks_per_period_ * period_;
    const Count first = start + task % tasks_per_period_ * size_;
    return trials_.overlap({first, std::min(first + size_, start + period_) - 1});
  }

 private:
  Count task_of(Count trial) const { return trial / period_ * tasks_per_period_ + trial % period_ / size_; }

  Range trials_;
  Count size_;
  Count period_;
  Count tasks_per_period_ = 1;
};

/// Keeps the network that was asked for last, so that the tasks which share it build it once.
class LatestNetwork {
 public:
  explicit LatestNetwork(const MakeNetwork& make) : make_(make) {}

  std::shared_ptr<const RunTrials> get(Count network) {
    const std::shared_ptr<Slot> slot = slot_for(network);
    const std::scoped_lock lock(slot->mutex);
    if (!slot->run) slot->run = make_(network);
    return {slot, &slot->run};
  }

 private:
  struct Slot {
    std::mutex mutex;
    RunTrials run;
  };

  std::shared_ptr<Slot> slot_for(Count network) {
    const std::scoped_lock lock(mutex_);
    if (network != network_) slot_ = std::make_shared<Slot>();
    network_ = network;
    return slot_;
  }

  const MakeNetwork& make_;
  std::mutex mutex_;
  Count network_ = -1;
  std::shared_ptr<Slot> slot_;
};

/// Joins the pieces that tasks finish in any order into whole networks, in order.
class Assembler {
 public:
  explicit Assembler(const Collect& collect) : collect_(collect) {}

  void add(std::size_t task, std::vector<Piece> pieces) {
    const std::scoped_lock lock(mutex_);
    waiting_.emplace(task, std::move(pieces));
    for (; !waiting_.empty() && waiting_.begin()->first == next_; ++next_) {
      for (Piece& piece : waiting_.begin()->second) append(std::move(piece));
      waiting_.erase(waiting_.begin());
    }
  }

  void close_network() {
    if (!open_.trials.empty()) collect_(open_.network, open_.trials, open_.tallies);
    open_ = {};
  }

 private:
  void append(Piece piece) {
    if (open_.network == piece.network) {
      open_.trials.last = piece.trials.last;
      for (std::size_t i = 0; i < piece.tallies.size(); ++i) open_.tallies[i] += piece.tallies[i];
    } else {
      close_network();
      open_ = std::move(piece);
    }
  }

  const Collect& collect_;
  std::mutex mutex_;
  std::map<std::size_t, std::vector<Piece>> waiting_;
  std::size_t next_ = 0;
  Piece open_;
};

}  // namespace

void run_trials(const TrialPlan& plan, const MakeNetwork& make_network, const Collect& collect,
                const Execution& execution) {
  if (plan.trials.empty()) return;
  const TaskLayout layout(plan);
  LatestNetwork latest(make_network);
  Assembler assembler(collect);
  const auto run_task = [&](std::size_t task) {
    std::vector<Piece> pieces;
    for (Range left = layout.trials(task); !left.empty(); left.first = pieces.back().trials.last + 1) {
      const Count room = std::min(left.size(), plan.per_network - left.first % plan.per_network);
      Piece piece{left.first / plan.per_network,
                  {left.first, left.first + room - 1},
                  std::vector<Count>(plan.tallies)};
      if (layout.splits_networks()) {
        (*latest.get(piece.network))(piece.trials, piece.tallies);
      } else {
        make_network(piece.network)(piece.trials, piece.tallies);
      }
      pieces.push_back(std::move(piece));
    }
    assembler.add(task, std::move(pieces));
  };
  try {
    for_each_task(layout.count(), execution, run_task);
  } catch (const Interrupted&) {
    assembler.close_network();
    throw;
  }
  assembler.close_network();
}

Count trials_per_task(double trial_seconds) {
  return static_cast<Count>(std::clamp(task_seconds / trial_seconds, 1.0, 1e5));
}

}  // namespace antiphon::detail
