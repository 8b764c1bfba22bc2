/* The whole C API. */
#ifndef HALATION_H
#define HALATION_H

#include "halation/addmv.h"
#include "halation/core.h"
#include "halation/count.h"
#include "halation/gemm.h"
#include "halation/memory.h"
#include "halation/pipeline.h"
#include "halation/reduce.h"
#include "halation/stencil.h"

#endif
