/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Judges a stack that was walked by frame pointers, by the tables of its code. A function that
 * keeps no frame record leaves the walk to skip its caller, or to follow data.
 */
#ifndef GATOR_HOST_UNWIND_CHECK_H
#define GATOR_HOST_UNWIND_CHECK_H

#include "host/symbols/object.h"

enum gator_check {
	GATOR_CHECK_GO_ON, /* nothing speaks against the next entry, or against there being none */
	GATOR_CHECK_LINK,  /* the link is the caller */
	GATOR_CHECK_ROOT,  /* the stack is whole, and ends here */
	GATOR_CHECK_CUT,
};

/*
 * For the user PC. @link is NULL where there is none, and @repeats says that the walk's first entry
 * has the same value. @last says that the walk has no entry.
 */
enum gator_check gator_check_pc(const struct gator_search *search, struct gator_spot pc,
				const struct gator_spot *link, bool repeats, bool last);

/* For a return address. @last says that no entry follows it. */
enum gator_check gator_check_caller(const struct gator_search *search, struct gator_spot caller,
				    bool last);

#endif
