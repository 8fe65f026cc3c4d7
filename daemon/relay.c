// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/relay.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define BACKLOG_MAX (256U << 10)
/* All that a pipe can hold, unless root has raised the limit. */
#define LAST_PIECES ((1U << 20) / GATOR_PIECE_MAX)

int gator_relay_open(struct gator_relay *relay, struct gator_error *error)
{
	*relay = (struct gator_relay){ .open = true, .readers = { -1, -1 }, .writers = { -1, -1 } };
	for (int stream = 0; stream < GATOR_RELAY_STREAMS; stream++) {
		int ends[2];

		if (pipe2(ends, O_CLOEXEC))
			return gator_fail_errno(error, "cannot make a pipe for the command");
		relay->readers[stream] = ends[0];
		relay->writers[stream] = ends[1];
		fcntl(ends[0], F_SETFL, O_NONBLOCK);
	}
	return 0;
}

void gator_relay_close(struct gator_relay *relay)
{
	for (int stream = 0; relay->open && stream < GATOR_RELAY_STREAMS; stream++) {
		gator_close(&relay->readers[stream]);
		gator_close(&relay->writers[stream]);
	}
	relay->open = false;
}

static bool has_room(const struct gator_link *link)
{
	return gator_link_pending(link) < BACKLOG_MAX;
}

void gator_relay_watch(const struct gator_relay *relay, const struct gator_link *link, bool stalled,
		       struct gator_loop *loop)
{
	if (!relay->open || !(has_room(link) || stalled))
		return;
	for (int stream = 0; stream < GATOR_RELAY_STREAMS; stream++)
		gator_loop_watch(loop, relay->readers[stream], POLLIN);
}

/* Returns 1 if it has moved or dropped a piece, 0 if there was none, or -ENOMEM. */
static int move_piece(struct gator_relay *relay, int stream, struct gator_link *link, bool drop)
{
	char piece[GATOR_PIECE_MAX];
	ssize_t size = read(relay->readers[stream], piece, sizeof(piece));

	if (size <= 0)
		return 0;
	if (drop) {
		relay->dropped += size;
		return 1;
	}
	return gator_link_send_side(link, GATOR_SIDE_STDOUT + stream, piece, size) ?: 1;
}

int gator_relay_step(struct gator_relay *relay, struct gator_link *link, bool stalled,
		     const struct gator_loop *loop)
{
	bool drop = stalled && !has_room(link);

	for (int stream = 0; relay->open && stream < GATOR_RELAY_STREAMS; stream++)
		if (gator_loop_ready(loop, relay->readers[stream], POLLIN) &&
		    move_piece(relay, stream, link, drop) < 0)
			return -ENOMEM;
	return 0;
}

int gator_relay_finish(struct gator_relay *relay, struct gator_link *link)
{
	char text[128];
	int length;

	if (!relay->open)
		return 0;
	for (int stream = 0; stream < GATOR_RELAY_STREAMS; stream++) {
		int moved = 1;

		for (unsigned int piece = 0; moved > 0 && piece < LAST_PIECES; piece++)
			moved = move_piece(relay, stream, link, false);
		if (moved < 0)
			return moved;
	}
	gator_relay_close(relay);
	if (!relay->dropped)
		return 0;
	length = snprintf(text, sizeof(text),
			  "%" PRIu64 " bytes of the command's output were dropped while the host "
			  "was not reading",
			  relay->dropped);
	return gator_link_send_side(link, GATOR_SIDE_NOTICE, text, length);
}
