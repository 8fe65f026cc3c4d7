/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The names that a snapshot folder gives to a unit's registers. */
#ifndef GATOR_HOST_TRACE_REGISTERS_H
#define GATOR_HOST_TRACE_REGISTERS_H

#include "protocol/trace.h"

/* The place of the ID register, which a source keeps apart from the others. */
#define GATOR_REGISTER_ID GATOR_TRACE_REGISTERS

struct gator_register_name {
	const char *name; /* NULL ends a list */
	uint16_t offset;
	uint8_t place;
	bool needed;
};

/* An empty list for a protocol that has no decoder. */
const struct gator_register_name *gator_register_names(enum gator_trace_protocol protocol);

#endif
