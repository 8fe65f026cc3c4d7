/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The cause and the remedy for each ability, worded once for the doctor, warnings and errors. */
#ifndef GATOR_DAEMON_PERF_FINDINGS_H
#define GATOR_DAEMON_PERF_FINDINGS_H

#include "daemon/perf/machine.h"
#include "protocol/error.h"

enum gator_verdict {
	GATOR_VERDICT_OK,
	GATOR_VERDICT_LIMITED,
	GATOR_VERDICT_MISSING,
};

struct gator_finding {
	const char *ability;
	enum gator_verdict verdict;
	const char *remedy; /* "" for none */
	char cause[512];
};

struct gator_finding gator_finding(const char *ability, enum gator_verdict verdict,
				   const char *remedy, const char *format, ...)
	__attribute__((format(printf, 4, 5)));

/* Adds a setup warning, unless all is well. */
void gator_finding_warn(const struct gator_finding *finding, struct gator_inventory *inventory);

/* Sets @error to the cause and the remedy, and returns @code. */
int gator_finding_fail(const struct gator_finding *finding, int code, struct gator_error *error);

struct gator_finding gator_perf_find_sampling(const struct gator_perf_machine *machine);
struct gator_finding gator_perf_find_kernel(const struct gator_perf_machine *machine);
struct gator_finding gator_perf_find_system_wide(const struct gator_perf_machine *machine);
struct gator_finding gator_perf_find_tracepoints(const struct gator_perf_machine *machine);
struct gator_finding gator_perf_find_timer(void);
struct gator_finding gator_perf_find_pmu(const struct gator_perf_machine *machine,
					 const struct gator_perf_cluster *cluster);
/* @works is the kernel's word, or the outcome of a trial. */
struct gator_finding gator_perf_find_interrupt(const struct gator_perf_cluster *cluster,
					       bool works);
/* Each CPU could have a ring of @size bytes, 0 for none, of the @wanted. */
struct gator_finding gator_perf_find_memory(size_t size, size_t wanted);

/* The fastest timer that the kernel will run now, in hertz. */
uint32_t gator_perf_max_rate(void);

#endif
