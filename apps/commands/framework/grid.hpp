#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "antiphon/execution.hpp"
#include "commands/framework/arguments.hpp"

namespace antiphon::commands {

/// Shares the progress of an execution among steps whose sizes add up to `total`.
class Steps {
 public:
  Steps(const Execution& whole, double total) : whole_(whole), total_(total) {}

  /// The execution for the next step. Throws Interrupted if the run is to stop.
  Execution next(double size = 1);

 private:
  const Execution& whole_;
  double total_;
  double done_ = 0;
};

/// Every combination of one value from each of several options, the last option varying fastest.
/// It refers to `arguments`, and passes over an empty name or an option that has no value.
class Grid {
 public:
  /// One combination. An option that is not in the grid gives nothing.
  class Item {
   public:
    Item(const Grid& grid, std::size_t index) : grid_(grid), index_(index) {}

    std::optional<double> real(std::string_view name) const;
    std::optional<Count> integer(std::string_view name) const;
    std::string_view word(std::string_view name) const;

    /// Throws the refusal again, with those of this item's values that come from lists before its message.
    [[noreturn]] void refuse(const InvalidInput& refusal) const;

   private:
    const Grid& grid_;
    std::size_t index_;
  };

  /// Throws LimitExceeded past `max_rows` combinations.
  Grid(const Arguments& arguments, std::initializer_list<std::string_view> names);

  std::size_t size() const { return size_; }

  /// Visits each item with its part of the execution. A refusal names the item at which it arose.
  void for_each(const Execution& execution,
                const std::function<void(const Item&, const Execution&)>& visit) const;

 private:
  struct List {
    std::string_view name;
    const Values* values;
    std::size_t stride;  ///< the number of combinations of the later lists

    std::size_t position(std::size_t index) const { return index / stride % values->size(); }
  };

  const List* find(std::string_view name) const;

  std::vector<List> lists_;
  std::size_t size_ = 1;
};

}  // namespace antiphon::commands
