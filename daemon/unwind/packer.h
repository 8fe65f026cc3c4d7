/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A sink that replaces each sample's user state with its delta (protocol/stack_delta.h). It puts
 * records in time order first, since a thread moves between CPUs and its words are judged by the
 * mappings in force. Records are lost only before it, so a loss spoils no later delta.
 */
#ifndef GATOR_DAEMON_UNWIND_PACKER_H
#define GATOR_DAEMON_UNWIND_PACKER_H

#include "protocol/record.h"

struct gator_packer;

/* @lossy says that @next may drop samples. Returns NULL when out of memory. */
struct gator_packer *gator_packer_new(struct gator_sink *next, bool lossy);
/* Takes NULL. */
void gator_packer_free(struct gator_packer *packer);
struct gator_sink *gator_packer_sink(struct gator_packer *packer);

#endif
