#pragma once

#include <stdexcept>

#include "antiphon/export.hpp"

namespace antiphon {

/// An argument or a line of a file breaks a rule. The message names it, its value and the rule.
class ANTIPHON_API InvalidInput : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// A valid request that is too large. The message states the limit.
class ANTIPHON_API LimitExceeded : public InvalidInput {
 public:
  using InvalidInput::InvalidInput;
};

/// An iteration reached its cap before it reached the stated accuracy.
class ANTIPHON_API NotConverged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `Execution::keep_going` asked to stop.
class ANTIPHON_API Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace antiphon
