/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Tracepoints by name, since the kernel exports few of them. */
#ifndef GATOR_DRIVER_PROBES_H
#define GATOR_DRIVER_PROBES_H

#include <linux/types.h>

struct gator_probe {
	const char *name;
	void *function;
	struct tracepoint *attached;
};

bool gator_probe_exists(const char *name);

/* Attaches those of the probes that this kernel has. On failure, none stays attached. */
int gator_probes_attach(struct gator_probe *probes, size_t count);

/*
 * A probe may still be running afterwards. That is harmless as long as it reaches the capture
 * only through gator_cpu_enter(), and it spares each capture the wait for a grace period.
 */
void gator_probes_detach(struct gator_probe *probes, size_t count);

/* Waits until no probe runs, before the module goes. */
void gator_probes_uninit(void);

#endif
