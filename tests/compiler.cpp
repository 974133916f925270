// g++ 12.1 to 12.4, 13.1 to 13.3 and 14.1 fail this test unless they are given -fno-ipa-modref. They take a
// callee that writes part of a struct to write more of it, and delete the caller's store to the rest.
#include <cstdlib>

#include "support.hpp"

namespace {

struct Flags {
  unsigned first : 1;
  unsigned second : 1;
  unsigned third : 1;
};

[[gnu::noinline]] void set_two(Flags* flags) {
  flags->first = 1;
  flags->second = 1;
}

[[gnu::noinline]] Flags* all_set() {
  auto* const flags = static_cast<Flags*>(std::calloc(1, sizeof(Flags)));
  flags->third = 1;
  set_two(flags);
  return flags;
}

}  // namespace

TEST_CASE("the compiler keeps a store that a callee does not overwrite") {
  Flags* const flags = all_set();
  const bool is_kept = flags->third == 1;
  std::free(flags);
  CHECK(is_kept);
}
