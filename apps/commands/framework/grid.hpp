#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "commands/framework/arguments.hpp"

namespace antiphon::commands {

/// Every combination of one value from each of several options, the last option varying fastest.
/// It refers to `arguments`, and passes over an empty name or an option that has no value.
class Grid {
 public:
  /// One combination. An option that is not in the grid gives nothing.
  struct Item {
    const Grid& grid;
    std::size_t index;

    std::optional<double> real(std::string_view name) const;
    std::optional<Count> integer(std::string_view name) const;
    std::string_view word(std::string_view name) const;
  };

  /// Throws LimitExceeded past `max_rows` combinations.
  Grid(const Arguments& arguments, std::initializer_list<std::string_view> names);

  std::size_t size() const { return size_; }
  Item operator[](std::size_t index) const { return {*this, index}; }

  /// A refusal names the values at which it arose, of those options that have several.
  void for_each(const std::function<void(const Item&)>& visit) const;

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
