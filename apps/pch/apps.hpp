// Precompiled for the commands and the program. Every source still includes what it uses.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>

#include "commands/command.hpp"
