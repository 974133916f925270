#pragma once

/// See task_group.h.
namespace tbb::info {

/// Enough threads to meet, however few cores the machine has.
inline int default_concurrency() { return 4; }

}  // namespace tbb::info
