/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The layout of the table of PMU events. Only xml/pmu.c reads it. */
#ifndef GATOR_XML_PMU_TABLE_H
#define GATOR_XML_PMU_TABLE_H

#include "protocol/cores.h"

/* Lists of these rise by number, and end with a NULL name. */
struct gator_mnemonic {
	uint32_t event;
	const char *name;
};

struct gator_core_events {
	uint32_t cpuid;
	uint32_t common_below;		  /* numbers below it mean what the architecture says */
	const struct gator_mnemonic *own; /* the core's own names, which come first; or NULL */
	const char *events;		  /* what it counts: rising hex numbers and ranges */
};

extern const struct gator_mnemonic gator_common_mnemonics[];
extern const size_t gator_common_mnemonic_count;
extern const struct gator_mnemonic gator_arm11_names[];
extern const struct gator_mnemonic gator_arm11_mpcore_names[];
extern const struct gator_mnemonic gator_cortex_a8_names[];
extern const struct gator_mnemonic gator_cortex_a9_names[];
extern const struct gator_mnemonic gator_cortex_a53_names[];
extern const struct gator_mnemonic gator_generic_names[];

/* Ends with a cpuid of 0. */
extern const struct gator_core_events gator_core_events[];
/* For other cores, by enum gator_pmu_family. */
extern const struct gator_core_events gator_family_events[];

#endif
