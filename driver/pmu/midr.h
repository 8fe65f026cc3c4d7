/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The identity of the CPU that runs the caller. */
#ifndef GATOR_DRIVER_PMU_MIDR_H
#define GATOR_DRIVER_PMU_MIDR_H

#include "protocol/cores.h"

#if defined(CONFIG_ARM) || defined(CONFIG_ARM64)
#include <asm/cputype.h>
#define gator_read_cpuid() gator_core_cpuid(read_cpuid_id())
#else
#define gator_read_cpuid() GATOR_CPUID_UNKNOWN
#endif

#endif
