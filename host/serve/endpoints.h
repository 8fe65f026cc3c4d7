/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The answers of `gator serve`. */
#ifndef GATOR_HOST_SERVE_ENDPOINTS_H
#define GATOR_HOST_SERVE_ENDPOINTS_H

#include "host/serve/http.h"
#include "host/serve/station.h"

#define GATOR_ENDPOINT_THREADS 32

struct gator_post {
	const char *name;
	struct gator_station *station; /* for the main thread alone */
	GMutex loan;		       /* held by the thread that has the station's model */
	int requests;		       /* atomic: the profiles under way */
};

/* Nothing but the atomic members changes while the server runs. */
struct gator_endpoints {
	char *token;
	struct gator_station_options options;
	struct gator_post *posts;
	size_t count;
	int waiting;  /* atomic: the requests that wait for their window to fill */
	int stopping; /* atomic */
};

/* A gator_http_options.handle(), with a struct gator_endpoints. */
void gator_endpoints_handle(void *context, const struct gator_request *request);

#endif
