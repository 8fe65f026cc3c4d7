/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* An HTTP server that takes only GET, on civetweb. */
#ifndef GATOR_HOST_SERVE_HTTP_H
#define GATOR_HOST_SERVE_HTTP_H

#include <gio/gio.h>
#include <stdbool.h>

#include "protocol/error.h"

#define GATOR_HTTP_LOOPBACK "127.0.0.1"

struct mg_connection;

struct gator_request {
	struct mg_connection *connection;
	const char *path;
	GHashTable *query; /* from name to value, both decoded */
	unsigned int port; /* of the server */
};

struct gator_http_options {
	const char *address; /* PORT, or ADDRESS:PORT; port 0 takes a free one */
	unsigned int threads;
	/* Answers a request, on one of the server's threads. */
	void (*handle)(void *context, const struct gator_request *request);
	void *context;
};

struct gator_http;

/* Fails with -EINVAL for an address that is wrong on any machine. */
int gator_http_start(const struct gator_http_options *options, struct gator_http **started,
		     struct gator_error *error);
/* Runs the main loop until every request has been answered. */
void gator_http_stop(struct gator_http *http);

/* "http://127.0.0.1:1234" */
const char *gator_http_origin(const struct gator_http *http);

/* NULL if there is none. */
const char *gator_request_header(const struct gator_request *request, const char *name);

/* @headers is empty, or lines that each end with CR LF. */
void gator_request_reply(const struct gator_request *request, const char *type, const char *headers,
			 const void *body, size_t size);
void gator_request_refuse(const struct gator_request *request, int status, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* For a handler: runs @function on the main thread, and waits for it. */
void gator_on_main_thread(void (*function)(void *data), void *data);

#endif
