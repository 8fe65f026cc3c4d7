/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Serves GATOR_SIDE_FETCH: the images and symbols of a connection's capture. */
#ifndef GATOR_DAEMON_FETCH_SERVICE_H
#define GATOR_DAEMON_FETCH_SERVICE_H

#include "daemon/service.h"

/* Returns NULL when out of memory. */
struct gator_service *gator_fetch_service_new(void);

#endif
