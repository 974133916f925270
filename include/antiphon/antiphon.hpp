#pragma once

#include "antiphon/capacity.hpp"
#include "antiphon/channel.hpp"
#include "antiphon/exceptions.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/families.hpp"
#include "antiphon/input_law.hpp"
#include "antiphon/limits.hpp"
#include "antiphon/optimum.hpp"
#include "antiphon/rule.hpp"
#include "antiphon/version.hpp"
