/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The sampling source that reads gator.ko. */
#ifndef GATOR_DAEMON_MODULE_MODULE_H
#define GATOR_DAEMON_MODULE_MODULE_H

#include "daemon/source.h"

/*
 * Mounts gatorfs if need be. If the kernel has no gator module, it loads the one open as
 * @module_fd, which the caller has vetted; -1 loads none. With @replace, a module that is already
 * loaded is unloaded first. destroy() undoes the loading and mounting done here.
 * Returns -ENODEV when there is no module to use.
 */
int gator_module_source_new(int module_fd, bool replace, struct gator_source **source,
			    struct gator_error *error);

#endif
