// How far from an element's own place its kernel reads each stage and array, along every axis.
#pragma once

#include "compiler/ir/plan.h"

namespace halation::compiler {

// By array, and then by axis. An axis that is read from anywhere has nothing.
using Halos = std::map<int, std::map<int, std::optional<Range>>>;

Halos halos_of(const Plan& plan, const Step& step);

}  // namespace halation::compiler
