# Writes the licences of what this build's binaries hold: HALATION_NOTICES for a package, and
# HALATION_PIPELINE_NOTICES for a compiled pipeline. Libraries that are linked dynamically, such as
# libpng, come with their own.
set(HALATION_NOTICES ${PROJECT_BINARY_DIR}/package/NOTICES.txt)
set(HALATION_PIPELINE_NOTICES ${PROJECT_BINARY_DIR}/package/pipeline-notices.txt)

block()
  file(READ ${PROJECT_SOURCE_DIR}/LICENSE own)
  file(READ ${PROJECT_SOURCE_DIR}/cmake/BSD-3-Clause.txt bsd)
  string(REGEX MATCH "Permission is hereby.*" mit "${own}")
  set(text "This holds the following software, under these terms.\n")
  function(add_notice title terms)
    set(text "${text}\n== ${title} ==\n\n${terms}" PARENT_SCOPE)
  endfunction()
  set(nvidia "Copyright (c) NVIDIA Corporation. It is a distributable part of the CUDA Toolkit,
under NVIDIA's licence for that (https://docs.nvidia.com/cuda/eula/), and not
under Halation's.\n")

  add_notice("Halation" "${own}")
  add_notice("Halide, whose runtime is in every library" "Copyright (c) 2012-2020 MIT CSAIL, Google, \
Facebook, Adobe, NVIDIA CORPORATION,\nand other contributors.\n\n${mit}")
  if(HALATION_GPU_ISAS)
    add_notice("NVIDIA's libdevice, whose maths functions Halide puts in CUDA code" "${nvidia}")
  endif()
  file(CONFIGURE OUTPUT ${HALATION_PIPELINE_NOTICES} CONTENT "${text}" @ONLY)

  if(HALATION_BUILD_APPS)
    add_notice("CLI11, in the apps" "Copyright (c) 2017-2025 University of Cincinnati, developed by \
Henry Schreiner\nunder NSF AWARD 1414736. All rights reserved.\n\n${bsd}")
    add_notice("JSON for Modern C++, in the apps" "Copyright (c) 2013-2025 Niels Lohmann\n\n${mit}")
  endif()
  if(HALATION_BUILD_PYTHON)
    add_notice("nanobind, in the Python module" "Copyright (c) 2022 Wenzel Jakob. All rights reserved.\n\n${bsd}")
    add_notice("robin-map, in the Python module" "Copyright (c) 2017 Thibaut Goetghebuer-Planchon\n\n${mit}")
  endif()
  if(HALATION_BUILD_APPS OR HALATION_BUILD_COMPILER OR HALATION_BUILD_PYTHON)
    add_notice("Halide's compiler, in lib/halation/libHalide.so" "\
lib/halation/Halide-LICENSE.txt has its terms. It holds LLVM, under the Apache
License 2.0 with LLVM Exceptions (https://llvm.org/LICENSE.txt).\n")
  endif()
  if(HALATION_USE_CUB AND HALATION_NVCC)
    set(where "in libhalation_count.a, libhalation.so, halation-count and the Python module")
    add_notice("CUB, ${where}" "Copyright (c) 2010-2011, Duane Merrill. All rights reserved.
Copyright (c) 2011-2025, NVIDIA CORPORATION. All rights reserved.\n\n${bsd}
The parts of Thrust and libcu++ that it uses are under the Apache License 2.0
(https://www.apache.org/licenses/LICENSE-2.0), libcu++ with LLVM Exceptions.\n")
    add_notice("NVIDIA's static CUDA runtime, ${where}" "${nvidia}")
  endif()
  file(CONFIGURE OUTPUT ${HALATION_NOTICES} CONTENT "${text}" @ONLY)
endblock()
