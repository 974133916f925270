// The public entry points are in statistics/confidence.cpp.
