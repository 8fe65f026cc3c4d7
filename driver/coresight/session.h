/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the files and the capture share. All of it is under gator_units_lock. */
#ifndef GATOR_DRIVER_CORESIGHT_SESSION_H
#define GATOR_DRIVER_CORESIGHT_SESSION_H

#include "driver/coresight/units.h"

/* What each CPU's ID file shows; 0 while the ID is not known. */
DECLARE_PER_CPU(s64, gator_trace_id);

/* Whether a capture is using the units, which must then stay as they are. */
bool gator_coresight_in_use(void);

/* Sets the ID of @cpu, and sends it if a capture wants it. */
void gator_coresight_note_id(unsigned int cpu, unsigned int id);

#endif
