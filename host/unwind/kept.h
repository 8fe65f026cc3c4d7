/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Unwinds a capture again, from the records that `--keep-stacks` has saved in it. */
#ifndef GATOR_HOST_UNWIND_KEPT_H
#define GATOR_HOST_UNWIND_KEPT_H

#include "host/symbols/symbols.h"

/* Replaces *model, if it has kept stacks and @options name a sysroot. The folder is not changed. */
int gator_kept_unwind(struct gator_model **model, const struct gator_symbol_options *options,
		      struct gator_error *error);

#endif
