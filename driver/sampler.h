/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Takes samples: from a timer on each CPU, or from a counter's overflow. */
#ifndef GATOR_DRIVER_SAMPLER_H
#define GATOR_DRIVER_SAMPLER_H

#include "driver/cpu.h"

/* Both run on the CPU itself. */
void gator_sampler_start(struct gator_cpu *cpu);
void gator_sampler_stop(struct gator_cpu *cpu);

void gator_sampler_overflow(struct gator_pmu *pmu, struct pt_regs *regs);

#endif
