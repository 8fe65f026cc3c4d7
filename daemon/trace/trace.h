/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Instruction trace through the kernel's AUX ring: cs_etm, intel_bts and their like. */
#ifndef GATOR_DAEMON_TRACE_TRACE_H
#define GATOR_DAEMON_TRACE_TRACE_H

#include "daemon/perf/findings.h"
#include "daemon/source.h"

/* Returns NULL when out of memory. Without --trace it opens nothing. */
struct gator_source *gator_trace_source_new(void);

/* Whether this machine can trace, and if not, why. */
struct gator_finding gator_trace_finding(void);

#endif
