#pragma once

#include <cstddef>
#include <functional>

#include "antiphon/execution.hpp"

namespace antiphon::detail {

/// Runs task(0), …, task(count − 1), starting them in that order and reporting progress between them.
/// After a failure or an interruption no further task starts; those under way finish, and then the
/// exception of the lowest task is thrown, so that it does not depend on the number of threads.
void for_each_task(std::size_t count, const Execution& execution,
                   const std::function<void(std::size_t)>& task);

}  // namespace antiphon::detail
