#include "commands/framework/grid.hpp"

#include <string>

#include "commands/framework/refuse.hpp"

namespace antiphon::commands {

Execution Steps::next(double size) {
  const double from = done_ / total_;
  done_ += size;
  report_progress(whole_, from);
  return part_of(whole_, from, done_ / total_);
}

std::optional<double> Grid::Item::real(std::string_view name) const {
  const List* const list = grid_.find(name);
  if (list == nullptr) return {};
  return list->values->reals[list->position(index_)];
}

std::optional<Count> Grid::Item::integer(std::string_view name) const {
  const List* const list = grid_.find(name);
  if (list == nullptr || list->position(index_) >= list->values->integers.size()) return {};
  return list->values->integers[list->position(index_)];
}

/// A word that stands for a number comes after the numbers.
std::string_view Grid::Item::word(std::string_view name) const {
  const List* const list = grid_.find(name);
  if (list == nullptr || integer(name)) return {};
  return list->values->words[list->position(index_) - list->values->integers.size()];
}

void Grid::Item::refuse(const InvalidInput& refusal) const {
  std::vector<std::string> items;
  for (const auto& [name, values, stride] : grid_.lists_) {
    if (values->size() == 1) continue;
    items.push_back(!values->reals.empty() ? fmt::format("{} = {}", name, real(name).value_or(0))
                    : integer(name)        ? fmt::format("{} = {}", name, integer(name).value_or(0))
                                           : fmt::format("{} {}", word(name), name));
  }
  refuse_at(items, refusal);
}

Grid::Grid(const Arguments& arguments, std::initializer_list<std::string_view> names) {
  double count = 1;
  for (const std::string_view name : names) {
    if (name.empty() || !arguments.has(name)) continue;
    lists_.push_back({name, &arguments.values(name), 1});
    count *= static_cast<double>(arguments.values(name).size());
  }
  check_rows(count);
  for (auto list = lists_.rbegin(); list != lists_.rend(); ++list) {
    list->stride = size_;
    size_ *= list->values->size();
  }
}

void Grid::for_each(const Execution& execution,
                    const std::function<void(const Item&, const Execution&)>& visit) const {
  Steps steps(execution, static_cast<double>(size_));
  for (std::size_t index = 0; index < size_; ++index) {
    const Item item(*this, index);
    try {
      visit(item, steps.next());
    } catch (const InvalidInput& refusal) {
      item.refuse(refusal);
    }
  }
}

const Grid::List* Grid::find(std::string_view name) const {
  for (const List& list : lists_) {
    if (list.name == name) return &list;
  }
  return nullptr;
}

}  // namespace antiphon::commands
