/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Lists an address space's executable mappings into the backlog. It may sleep; one caller at a
 * time. */
#ifndef GATOR_DRIVER_MAPPINGS_H
#define GATOR_DRIVER_MAPPINGS_H

#include "driver/cpu.h"

struct gator_mappings;

struct gator_mappings *gator_mappings_new(void);
void gator_mappings_free(struct gator_mappings *mappings);

/* Reports what the reader does not have yet. Returns the number of VMAs walked, or an error. */
int gator_mappings_report(struct gator_mappings *mappings, const struct gator_request *request);

#endif
