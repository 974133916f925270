#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <new>

namespace antiphon::detail {

/// Uninitialised working space, aligned for vectors. A request for up to `local_size` doubles allocates
/// nothing, and so meets no page faults, which can cost a short batch a third of its time.
template <std::size_t local_size>
class Scratch {
 public:
  Scratch() {}  // Not defaulted, so that value-initialisation cannot spend time on zeroing.
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() = default;

  /// Room for `size` doubles. Earlier contents may be lost.
  double* reserve(std::size_t size) {
    if (size <= local_.size()) return local_.data();
    if (size > capacity_) {
      // Untouched room costs nothing, but each move to new pages does. So below 2 MB it grows fast.
      const std::size_t room = size < (1 << 18) ? 4 * size : size;
      heap_.reset(static_cast<double*>(::operator new(room * sizeof(double), alignment)));
      capacity_ = room;
    }
    return heap_.get();
  }

 private:
  static constexpr std::align_val_t alignment{64};
  struct Free {
    void operator()(double* cells) const { ::operator delete(cells, alignment); }
  };

  alignas(64) std::array<double, local_size> local_;
  std::unique_ptr<double, Free> heap_;
  std::size_t capacity_ = 0;
};

}  // namespace antiphon::detail
