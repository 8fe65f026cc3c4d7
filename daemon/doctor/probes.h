/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The trials that are too slow, or too remote, for the start of a capture. */
#ifndef GATOR_DAEMON_DOCTOR_PROBES_H
#define GATOR_DAEMON_DOCTOR_PROBES_H

#include "daemon/doctor/doctor.h"
#include "daemon/perf/findings.h"

/* Profiles a shell for a moment, to see whether the system's own code can be unwound. */
struct gator_finding gator_doctor_frame_pointers(const struct gator_perf_machine *machine);

bool gator_doctor_module_loaded(void);
struct gator_finding gator_doctor_module(const struct gator_doctor_options *options);

#endif
