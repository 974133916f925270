#pragma once

/// Marks the public interface; the shared library hides everything else.
#define ANTIPHON_API __attribute__((visibility("default")))
