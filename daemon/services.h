/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The services of one connection. */
#ifndef GATOR_DAEMON_SERVICES_H
#define GATOR_DAEMON_SERVICES_H

#include "daemon/service.h"
#include "daemon/target.h"

#define GATOR_SERVICES_MAX 4

/* A zeroed one has none, as for a plain host. */
struct gator_services {
	struct gator_service *all[GATOR_SERVICES_MAX];
	size_t count;
};

/* Returns 0 or -ENOMEM. Call gator_services_uninit() whatever the result. */
int gator_services_init(struct gator_services *services, struct gator_target *target);
void gator_services_uninit(struct gator_services *services);

/* Hands a side message to its service, or refuses it. */
int gator_services_receive(struct gator_services *services, struct gator_link *link,
			   const struct gator_message *message, struct gator_error *error);

/* Whether gator_services_pump() has work, for which @link must have nothing pending. */
bool gator_services_busy(const struct gator_services *services);
int gator_services_pump(struct gator_services *services, struct gator_link *link,
			struct gator_error *error);

#endif
