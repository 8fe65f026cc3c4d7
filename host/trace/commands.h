/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What `gator export` needs for its opencsd format. */
#ifndef GATOR_HOST_TRACE_COMMANDS_H
#define GATOR_HOST_TRACE_COMMANDS_H

#include "host/symbols/symbols.h"

#define GATOR_TRACE_IMAGE_OPTION(images)                                                    \
	{                                                                                   \
		"image", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, images,                         \
			"Traced code: an ELF file such as vmlinux, or a dump at 0xADDRESS", \
			"FILE[@ADDRESS]"                                                    \
	}

/* Writes the trace at @path as the snapshot @folder. Returns an exit status. */
int gator_trace_export(const char *path, const struct gator_symbol_options *options, char **images,
		       const char *folder);

#endif
