#include "commands/framework/grid.hpp"

#include <string>

#include "commands/framework/refuse.hpp"

namespace antiphon::commands {

std::optional<double> Grid::Item::real(std::string_view name) const {
  const List* const list = grid.find(name);
  if (list == nullptr) return {};
  return list->values->reals[list->position(index)];
}

std::optional<Count> Grid::Item::integer(std::string_view name) const {
  const List* const list = grid.find(name);
  if (list == nullptr || list->position(index) >= list->values->integers.size()) return {};
  return list->values->integers[list->position(index)];
}

/// A word that stands for a number comes after the numbers.
std::string_view Grid::Item::word(std::string_view name) const {
  const List* const list = grid.find(name);
  if (list == nullptr || integer(name)) return {};
  return list->values->words[list->position(index) - list->values->integers.size()];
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

void Grid::for_each(const std::function<void(const Item&)>& visit) const {
  for (Item item{*this, 0}; item.index < size_; ++item.index) {
    try {
      visit(item);
    } catch (const InvalidInput& refusal) {
      std::vector<std::string> place;
      for (const auto& [name, values, stride] : lists_) {
        if (values->size() == 1) continue;
        place.push_back(!values->reals.empty() ? fmt::format("{} = {}", name, item.real(name).value_or(0))
                        : item.integer(name)   ? fmt::format("{} = {}", name, item.integer(name).value_or(0))
                                               : fmt::format("{} {}", item.word(name), name));
      }
      refuse_at(place, refusal);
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
