/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The trace IDs of one sink. A zeroed map is empty. The caller serialises all calls but
 * gator_ids_read(), which takes no lock and changes nothing.
 */
#ifndef GATOR_DRIVER_CORESIGHT_IDS_H
#define GATOR_DRIVER_CORESIGHT_IDS_H

#include "protocol/trace.h"

struct gator_ids {
	uint32_t captures;
	uint8_t states[GATOR_TRACE_ID_LAST + 1];
	uint8_t of_cpu[GATOR_CPUS_MAX];
};

/* These two return an ID, or -ENOSPC when all are taken. */
int gator_ids_get_cpu(struct gator_ids *ids, unsigned int cpu);
int gator_ids_get_system(struct gator_ids *ids);

/* During a capture the ID stays the CPU's until the last capture ends. */
void gator_ids_put_cpu(struct gator_ids *ids, unsigned int cpu);
void gator_ids_put_system(struct gator_ids *ids, unsigned int id);

/* Captures nest. */
void gator_ids_begin(struct gator_ids *ids);
void gator_ids_end(struct gator_ids *ids);

/* 0 if the CPU has none. */
static inline unsigned int gator_ids_read(const struct gator_ids *ids, unsigned int cpu)
{
	return gator_load_acquire(&ids->of_cpu[cpu]);
}

#endif
