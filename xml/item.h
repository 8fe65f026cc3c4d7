/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The text of one item of a -C list. */
#ifndef GATOR_XML_ITEM_H
#define GATOR_XML_ITEM_H

#include "xml/counters.h"

/* Splits the @length bytes at @item into a name, which may be empty, and a period or 0. */
int gator_item_parse(const char *item, size_t length, char name[GATOR_NAME_SIZE], uint64_t *period,
		     struct gator_error *error);

/* Reads decimal or, failing that, hex, as Arm's gatord does; GATOR_NO_EVENT if it is neither. */
int64_t gator_item_event(const char *text);

#endif
