// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/serve/http.h"

#include <civetweb.h>
#include <errno.h>

#define REQUEST_MS "10000"
#define KNOCK_MS 20
#define UNAUTHORIZED 401

struct gator_http {
	struct gator_http_options options;
	struct mg_context *server;
	char *origin;
	int stopped;
};

const char *gator_request_header(const struct gator_request *request, const char *name)
{
	return mg_get_header(request->connection, name);
}

static void respond(const struct gator_request *request, int status, const char *type,
		    const char *headers, const void *body, size_t size)
{
	mg_printf(request->connection,
		  "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n%s"
		  "Connection: close\r\nCache-Control: no-store\r\nReferrer-Policy: no-referrer\r\n"
		  "X-Content-Type-Options: nosniff\r\nX-Frame-Options: DENY\r\n\r\n",
		  status, mg_get_response_code_text(request->connection, status), type, size,
		  headers);
	mg_write(request->connection, body, size);
}

void gator_request_reply(const struct gator_request *request, const char *type, const char *headers,
			 const void *body, size_t size)
{
	respond(request, 200, type, headers, body, size);
}

void gator_request_refuse(const struct gator_request *request, int status, const char *format, ...)
{
	g_autoptr(GString) text = g_string_new(NULL);
	va_list arguments;

	va_start(arguments, format);
	g_string_vprintf(text, format, arguments);
	va_end(arguments);
	g_string_append_c(text, '\n');
	/* Go's pprof shows the text of an error only if it has this header. */
	respond(request, status, "text/plain; charset=utf-8",
		status == UNAUTHORIZED ? "WWW-Authenticate: Bearer\r\n" : "X-Go-Pprof: 1\r\n",
		text->str, text->len);
}

struct job {
	const struct gator_http_options *options;
	const struct gator_request *request;
};

static void *run_handler(void *data)
{
	const struct job *job = data;

	job->options->handle(job->options->context, job->request);
	return NULL;
}

static int on_request(struct mg_connection *connection)
{
	const struct mg_request_info *info = mg_get_request_info(connection);
	const struct gator_http *http = info->user_data;
	g_autoptr(GHashTable) query =
		g_uri_parse_params(info->query_string ?: "", -1, "&", G_URI_PARAMS_WWW_FORM, NULL);
	struct gator_request request = { connection, info->local_uri ?: "", query, 0 };
	struct mg_server_port port = { 0 };

	mg_get_server_ports(mg_get_context(connection), 1, &port);
	request.port = port.port;
	if (strcmp(info->request_method, "GET") != 0)
		gator_request_refuse(&request, 405, "only GET is served");
	else if (!query)
		gator_request_refuse(&request, 400, "the query is not of the form NAME=VALUE&...");
	else /* The library's own threads have too small a stack for reading DWARF. */
		g_thread_join(g_thread_new("request", run_handler,
					   &(struct job){ &http->options, &request }));
	return 1;
}

/* Returns the host as an address takes it, with IPv6 in brackets; or NULL. */
static char *parse_address(const char *text, guint64 *port)
{
	const char *colon = strrchr(text, ':');
	g_autofree char *host =
		colon ? g_strndup(text, colon - text) : g_strdup(GATOR_HTTP_LOOPBACK);
	bool bracketed = host[0] == '[' && g_str_has_suffix(host, "]");
	g_autofree char *bare = g_strndup(host + bracketed, strlen(host) - (bracketed ? 2 : 0));

	if (!g_ascii_string_to_unsigned(colon ? colon + 1 : text, 10, 0, G_MAXUINT16, port, NULL))
		return NULL;
	if (g_str_equal(host, "localhost"))
		return g_strdup(GATOR_HTTP_LOOPBACK);
	if (!g_hostname_is_ip_address(bare) || bracketed != (strchr(bare, ':') != NULL))
		return NULL;
	return g_steal_pointer(&host);
}

int gator_http_start(const struct gator_http_options *options, struct gator_http **started,
		     struct gator_error *error)
{
	const struct mg_callbacks callbacks = { .begin_request = on_request };
	struct gator_http *http;
	guint64 number = 0;
	g_autofree char *host = parse_address(options->address, &number);
	g_autofree char *address = g_strdup_printf("%s:%u", host ?: "", (unsigned int)number);
	g_autofree char *threads = g_strdup_printf("%u", options->threads);
	const char *settings[] = {
		"listening_ports", address,	  "num_threads", threads, "request_timeout_ms",
		REQUEST_MS,	   "tcp_nodelay", "1",		 NULL
	};
	struct mg_server_port port = { 0 };

	if (!host)
		return gator_fail(error, -EINVAL,
				  "cannot listen on '%s': give PORT, or ADDRESS:PORT in numbers",
				  options->address);
	http = g_new0(struct gator_http, 1);
	http->options = *options;
	http->server = mg_start(&callbacks, http, settings);
	if (!http->server) {
		g_free(http);
		return gator_fail(error, -EADDRINUSE,
				  "cannot listen on %s: it is in use, or not this user's to take",
				  address);
	}
	mg_get_server_ports(http->server, 1, &port);
	http->origin = g_strdup_printf("http://%s:%d", host, port.port);
	*started = http;
	return 0;
}

const char *gator_http_origin(const struct gator_http *http)
{
	return http->origin;
}

static void *stop_server(void *data)
{
	struct gator_http *http = data;

	mg_stop(http->server);
	g_atomic_int_set(&http->stopped, true);
	g_main_context_wakeup(NULL);
	return NULL;
}

/* A connection makes the library look at its stop flag now, and not in two seconds. */
static gboolean knock(void *origin)
{
	g_autoptr(GSocketClient) client = g_socket_client_new();
	GSocketConnection *connection;

	g_socket_client_set_enable_proxy(client, FALSE);
	g_socket_client_set_timeout(client, 1);
	connection = g_socket_client_connect_to_uri(client, origin, 0, NULL, NULL);
	g_clear_object(&connection);
	return G_SOURCE_REMOVE;
}

void gator_http_stop(struct gator_http *http)
{
	/* mg_stop() waits for handlers, which may be waiting for the main thread. */
	GThread *thread = g_thread_new("stop", stop_server, http);
	g_autoptr(GSource) timer = g_timeout_source_new(KNOCK_MS);

	g_source_set_callback(timer, knock, http->origin, NULL);
	g_source_attach(timer, NULL);
	while (!g_atomic_int_get(&http->stopped))
		g_main_context_iteration(NULL, TRUE);
	g_source_destroy(timer);
	g_thread_join(thread);
	g_free(http->origin);
	g_free(http);
}

struct call {
	void (*function)(void *data);
	void *data;
	GAsyncQueue *done;
};

static gboolean run_call(void *data)
{
	struct call *call = data;
	/* The caller may return, and drop its reference, before the push does. */
	g_autoptr(GAsyncQueue) done = g_async_queue_ref(call->done);

	call->function(call->data);
	g_async_queue_push(done, call);
	return G_SOURCE_REMOVE;
}

void gator_on_main_thread(void (*function)(void *data), void *data)
{
	g_autoptr(GAsyncQueue) done = g_async_queue_new();
	struct call call = { function, data, done };

	g_idle_add_full(G_PRIORITY_DEFAULT, run_call, &call, NULL);
	g_async_queue_pop(done);
}
