// The whole C++ API.
#pragma once

#include "halation/addmv.hpp"
#include "halation/core.hpp"
#include "halation/count.hpp"
#include "halation/gemm.hpp"
#include "halation/memory.hpp"
#include "halation/reduce.hpp"
#include "halation/stencil.hpp"
