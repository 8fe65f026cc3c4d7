/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The source that takes annotations from applications' sockets. */
#ifndef GATOR_DAEMON_ANNOTATE_ANNOTATE_H
#define GATOR_DAEMON_ANNOTATE_ANNOTATE_H

#include "daemon/source.h"

#define GATOR_ANNOTATE_SOCKET "streamline-annotate"

/*
 * @name is that of the abstract data socket, GATOR_ANNOTATE_SOCKET outside tests. Make the source
 * once, when gatord starts: applications wait on its parent socket between captures, which needs
 * no attention from the caller. Returns NULL when out of memory; a name that another gatord holds
 * is only a setup warning.
 */
struct gator_source *gator_annotate_new(const char *name);

#endif
