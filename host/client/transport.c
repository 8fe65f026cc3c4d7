// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/client/transport.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <glib-unix.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <sys/socket.h>

#include "host/client/ssh.h"

#define CONNECT_SECONDS 10
#define EXIT_SECONDS 5
#define AGENT_FD 3
#define NOTICE_MAX 1024

struct gator_transport {
	const struct gator_transport_events *events;
	void *context;
	struct gator_target target;
	/* The opening, the child and the owner's use each count one. It is freed at none. */
	unsigned int holds;
	bool closing;
	GCancellable *cancel;
	GSocketConnection *connection;
	GSubprocess *child;
	int socket;   /* to the child */
	int messages; /* its standard error */
	GString *line;
	guint messages_watch;
	guint exit_timer;
};

static void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static void end_line(struct gator_transport *transport)
{
	if (transport->line->len)
		transport->events->notice(transport->context, transport->line->str);
	g_string_truncate(transport->line, 0);
}

/* Returns what read() did. */
static ssize_t relay_messages(struct gator_transport *transport)
{
	char text[NOTICE_MAX];
	ssize_t size = read(transport->messages, text, sizeof(text));

	for (ssize_t i = 0; i < size; i++) {
		if (text[i] == '\n' || text[i] == '\r' || transport->line->len == NOTICE_MAX)
			end_line(transport);
		if (text[i] != '\n' && text[i] != '\r')
			g_string_append_c(transport->line, text[i]);
	}
	return size;
}

static gboolean on_messages(int fd, GIOCondition condition, void *data)
{
	struct gator_transport *transport = data;

	(void)fd;
	(void)condition;
	if (relay_messages(transport))
		return G_SOURCE_CONTINUE;
	transport->messages_watch = 0;
	return G_SOURCE_REMOVE;
}

static gboolean release(void *data)
{
	struct gator_transport *transport = data;
	const struct gator_transport_events *events = transport->events;
	void *context = transport->context;

	if (--transport->holds)
		return G_SOURCE_REMOVE;
	/* A master that ssh leaves running may hold the pipe open, so take what is there. */
	for (int i = 0; i < 64 && transport->messages >= 0 && relay_messages(transport) > 0; i++)
		continue;
	end_line(transport);
	g_clear_handle_id(&transport->messages_watch, g_source_remove);
	g_clear_handle_id(&transport->exit_timer, g_source_remove);
	close_fd(&transport->messages);
	g_string_free(transport->line, TRUE);
	g_clear_object(&transport->child);
	g_object_unref(transport->cancel);
	g_free(transport);
	events->closed(context);
	return G_SOURCE_REMOVE;
}

static char *explain(const GError *failure, const char *host)
{
	g_autofree char *program = g_find_program_in_path(host);

	if (failure->domain != G_RESOLVER_ERROR)
		return g_strdup_printf("%s\nStart gatord there, with --allow for this machine's "
				       "address, or use ssh://%s, which needs neither.",
				       failure->message, host);
	if (program || g_file_test(host, G_FILE_TEST_IS_REGULAR))
		return g_strdup_printf("%s\nIf that is a command, it goes after '--'.",
				       failure->message);
	return g_strdup(failure->message);
}

static void on_connected(GObject *source, GAsyncResult *result, void *data)
{
	struct gator_transport *transport = data;
	g_autoptr(GError) failure = NULL;
	g_autoptr(GSocketConnection) connection =
		g_socket_client_connect_finish(G_SOCKET_CLIENT(source), result, &failure);
	g_autofree char *cause = NULL;

	if (!transport->closing && connection) {
		GSocket *socket = g_socket_connection_get_socket(connection);

		g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1, NULL);
		transport->connection = g_steal_pointer(&connection);
		transport->events->opened(transport->context, g_socket_get_fd(socket), NULL);
	} else if (!transport->closing) {
		cause = explain(failure, transport->target.host);
		transport->events->opened(transport->context, -ECONNREFUSED, cause);
	}
	release(transport);
}

static void connect_tcp(struct gator_transport *transport)
{
	g_autoptr(GSocketClient) client = g_socket_client_new();
	g_autoptr(GSocketConnectable) address =
		g_network_address_new(transport->target.host, transport->target.port);

	g_socket_client_set_enable_proxy(client, FALSE);
	g_socket_client_set_timeout(client, CONNECT_SECONDS);
	g_socket_client_connect_async(client, address, transport->cancel, on_connected, transport);
}

/*
 * Ctrl-C must not cut the link that the end of the capture comes through. ssh stays in our process
 * group, since it may ask for a password, and as a client of a master it sets a handler regardless.
 */
static void shield_ssh(void *data)
{
	sigset_t interrupt;

	(void)data;
	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	sigprocmask(SIG_BLOCK, &interrupt, NULL);
	signal(SIGINT, SIG_IGN);
}

static void shield_sudo(void *data)
{
	(void)data;
	setpgid(0, 0);
}

/* Takes @socket. */
static GSubprocess *spawn(struct gator_transport *transport, int socket, GError **failure)
{
	const struct gator_target *target = &transport->target;
	g_autoptr(GSubprocessLauncher) launcher = NULL;
	g_autofree char *agent = gator_beside_program("gatord");
	g_auto(GStrv) ssh = NULL;
	int messages[2];

	/* Here a launched command gets our terminal, through the agent. sudo would close the fd. */
	if (target->route == GATOR_ROUTE_LOCAL && !target->sudo) {
		launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_INHERIT);
		g_subprocess_launcher_take_fd(launcher, socket, AGENT_FD);
		return g_subprocess_launcher_spawn(launcher, failure, agent,
						   "--stdio=" G_STRINGIFY(AGENT_FD), NULL);
	}
	launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
	g_subprocess_launcher_take_stdin_fd(launcher, socket);
	g_subprocess_launcher_take_stdout_fd(launcher, fcntl(socket, F_DUPFD_CLOEXEC, 0));
	if (!g_unix_open_pipe(messages, FD_CLOEXEC, failure))
		return NULL;
	g_subprocess_launcher_take_stderr_fd(launcher, messages[1]);
	transport->messages = messages[0];
	g_unix_set_fd_nonblocking(transport->messages, TRUE, NULL);
	transport->messages_watch =
		g_unix_fd_add(transport->messages, G_IO_IN | G_IO_HUP, on_messages, transport);
	if (target->route == GATOR_ROUTE_LOCAL) {
		g_subprocess_launcher_set_child_setup(launcher, shield_sudo, NULL, NULL);
		return g_subprocess_launcher_spawn(launcher, failure, "sudo", "-n", agent,
						   "--stdio", NULL);
	}
	ssh = gator_ssh_command(target);
	g_subprocess_launcher_set_child_setup(launcher, shield_ssh, NULL, NULL);
	return g_subprocess_launcher_spawnv(launcher, (const char *const *)ssh, failure);
}

static void on_child_gone(GObject *source, GAsyncResult *result, void *data)
{
	g_subprocess_wait_finish(G_SUBPROCESS(source), result, NULL);
	release(data);
}

static void start_child(struct gator_transport *transport)
{
	g_autoptr(GError) failure = NULL;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
		transport->events->opened(transport->context, -errno, g_strerror(errno));
		return;
	}
	transport->socket = ends[0];
	transport->child = spawn(transport, ends[1], &failure);
	if (!transport->child) {
		transport->events->opened(transport->context, -ENOEXEC, failure->message);
		return;
	}
	transport->holds++;
	g_subprocess_wait_async(transport->child, NULL, on_child_gone, transport);
	transport->events->opened(transport->context, transport->socket, NULL);
}

static gboolean on_start_child(void *data)
{
	struct gator_transport *transport = data;

	if (!transport->closing)
		start_child(transport);
	return release(transport);
}

struct gator_transport *gator_transport_open(const struct gator_target *target,
					     const struct gator_transport_events *events,
					     void *context)
{
	struct gator_transport *transport = g_new(struct gator_transport, 1);

	*transport = (struct gator_transport){
		.events = events,
		.context = context,
		.target = *target,
		.holds = 2,
		.cancel = g_cancellable_new(),
		.socket = -1,
		.messages = -1,
		.line = g_string_new(NULL),
	};
	if (target->route == GATOR_ROUTE_TCP)
		connect_tcp(transport);
	else
		g_idle_add_full(G_PRIORITY_DEFAULT, on_start_child, transport, NULL);
	return transport;
}

static gboolean on_overdue(void *data)
{
	struct gator_transport *transport = data;

	transport->exit_timer = 0;
	g_subprocess_force_exit(transport->child);
	return G_SOURCE_REMOVE;
}

void gator_transport_close(struct gator_transport *transport, bool hurry)
{
	transport->closing = true;
	g_cancellable_cancel(transport->cancel);
	g_clear_object(&transport->connection);
	close_fd(&transport->socket);
	if (transport->child && hurry)
		g_subprocess_send_signal(transport->child, SIGTERM);
	if (transport->child)
		transport->exit_timer = g_timeout_add(EXIT_SECONDS * 1000, on_overdue, transport);
	g_idle_add_full(G_PRIORITY_DEFAULT, release, transport, NULL);
}
