#pragma once

#include <hwy/targets.h>

/// Runs `body` once on each set of vector instructions that this processor and the library both have.
template <class Body>
void on_every_vector_target(Body body) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    body();
    hwy::SetSupportedTargetsForTest(0);
  }
}
