/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Markers, ranges and counters for gator's timeline. Copy this file into a C or C++ program for
 * Linux; it needs GCC or Clang, and -pthread before glibc 2.34.
 *
 *	gator_annotate_marker("frame");		an instant
 *	gator_annotate_begin("decode");		a range of this thread; ranges nest
 *	gator_annotate_end();
 *	GATOR_ANNOTATE_SCOPE("render");		a range until the end of the block
 *	gator_annotate_counter("queue", 12);	a level
 *	gator_annotate_count("bytes", 4096);	an amount, which adds up
 *	gator_annotate_enabled()		whether a capture runs, to save making a text
 *	gator_annotate_flush();			sends what a burst has left queued
 *
 * No call waits, takes a lock, starts a thread or changes errno. With no capture, a call reads a
 * coarse clock, and the process looks for gatord ten times a second at most. During one, each
 * thread has a socket and sends each annotation at once. What the socket cannot take is queued
 * until the thread's next call or its end; what the queue cannot hold is dropped and counted.
 */
#ifndef GATOR_ANNOTATE_H
#define GATOR_ANNOTATE_H

#include <asm/socket.h>
#include <errno.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#ifndef GATOR_ANNOTATE_ADDRESS
#define GATOR_ANNOTATE_ADDRESS "streamline-annotate"
#endif

/* Longer texts are cut. */
#define GATOR_ANNOTATE_TEXT_MAX 1024

#ifdef __cplusplus
extern "C" {
#endif

/* Names that start with gator_an_ are private. */

enum {
	GATOR_AN_TEXT = 1,
	GATOR_AN_MARKER = 6,
	GATOR_AN_DEFINE = 8,
	GATOR_AN_VALUE = 9,
	GATOR_AN_DROPPED = 0x80,
	GATOR_AN_ABSOLUTE = 2,
	GATOR_AN_INCIDENT = 4,
	GATOR_AN_CLOCK_RAW = 4,
	GATOR_AN_CLOCK_COARSE = 6,
	GATOR_AN_RETRY_MS = 100,
	GATOR_AN_QUEUE = 192 * 1024,
	/* A call writes at most a count of drops, a definition and a value. */
	GATOR_AN_CALL_MAX = GATOR_ANNOTATE_TEXT_MAX + 128,
	GATOR_AN_DEFINED = 256
};

/* Declared here because a strict -std= hides the C library's own declarations. */
struct gator_an_time {
	long seconds;
	long nanoseconds;
};

int gator_an_clock(int clock, struct gator_an_time *time) __asm__("clock_gettime");
long gator_an_syscall(long number, ...) __asm__("syscall");

/* A thread's connection. */
struct gator_an_link {
	int fd;
	int busy;	  /* a signal handler that finds it set drops its annotation */
	uint32_t dropped; /* and not yet reported */
	size_t size;
	uint32_t defined[GATOR_AN_DEFINED]; /* ids of counters that this capture knows */
	unsigned char queue[GATOR_AN_QUEUE];
};

struct gator_an_state {
	uint32_t failed_at; /* when gatord was last not there, in milliseconds; 0 for never */
	int has_key;
	pthread_once_t once;
	pthread_key_t key;
};

/* One copy for each program or shared library, which can then be unloaded by itself. */
#define GATOR_AN_PER_IMAGE __attribute__((weak, visibility("hidden")))
extern struct gator_an_state gator_an_shared;
extern __thread struct gator_an_link *gator_an_own;
extern __thread int32_t gator_an_depth;
GATOR_AN_PER_IMAGE struct gator_an_state gator_an_shared = { 0, 0, PTHREAD_ONCE_INIT, 0 };
GATOR_AN_PER_IMAGE __thread struct gator_an_link *gator_an_own;
__attribute__((weak, visibility("default"))) __thread int32_t gator_an_depth;

/* Never 0. */
static inline uint32_t gator_an_milliseconds(void)
{
	struct gator_an_time now;

	gator_an_clock(GATOR_AN_CLOCK_COARSE, &now);
	return ((uint32_t)now.seconds * 1000 + (uint32_t)now.nanoseconds / 1000000) | 1;
}

static inline void gator_an_put(struct gator_an_link *link, const void *bytes, size_t size)
{
	memcpy(link->queue + link->size, bytes, size);
	link->size += size;
}

static inline void gator_an_put_fixed(unsigned char *out, uint32_t value)
{
	for (int i = 0; i < 4; i++)
		out[i] = (unsigned char)(value >> 8 * i);
}

/* Signed LEB128. */
static inline void gator_an_put_packed(struct gator_an_link *link, int64_t value)
{
	for (; value < -64 || value > 63; value >>= 7)
		link->queue[link->size++] = (unsigned char)(value | 0x80);
	link->queue[link->size++] = (unsigned char)(value & 0x7f);
}

static inline void gator_an_put_text(struct gator_an_link *link, const char *text)
{
	size_t size = strlen(text);

	/* Cut between UTF-8 characters. */
	if (size > GATOR_ANNOTATE_TEXT_MAX)
		for (size = GATOR_ANNOTATE_TEXT_MAX; size && (text[size] & 0xc0) == 0x80;)
			size--;
	gator_an_put(link, text, size);
}

/* Starts a message, and returns where its body starts. */
static inline size_t gator_an_open(struct gator_an_link *link, int code)
{
	link->queue[link->size] = (unsigned char)code;
	return link->size += 5;
}

static inline void gator_an_close(struct gator_an_link *link, size_t body)
{
	gator_an_put_fixed(link->queue + body - 4, (uint32_t)(link->size - body));
}

/* The queue always has room for it. */
static inline void gator_an_put_dropped(struct gator_an_link *link)
{
	size_t body;

	if (!link->dropped)
		return;
	body = gator_an_open(link, GATOR_AN_DROPPED);
	gator_an_put_fixed(link->queue + body, link->dropped);
	link->size += 4;
	link->dropped = 0;
	gator_an_close(link, body);
}

/* Sends what the socket takes. Returns 0 if the capture has ended. */
static inline int gator_an_send(struct gator_an_link *link)
{
	ssize_t sent = send(link->fd, link->queue, link->size, MSG_NOSIGNAL);

	if (sent < 0)
		return errno == EAGAIN || errno == EINTR || errno == ENOBUFS || errno == ENOMEM;
	link->size -= (size_t)sent;
	memmove(link->queue, link->queue + sent, link->size);
	return 1;
}

static inline void gator_an_disconnect(void)
{
	struct gator_an_link *link = gator_an_own;

	if (!link)
		return;
	gator_an_own = NULL;
	close(link->fd);
	free(link);
}

/* At a thread's end. Doubling the socket's buffer makes room for the queue without waiting. */
static inline void gator_an_finish(void *unused)
{
	struct gator_an_link *link = gator_an_own;
	int size = 4 * GATOR_AN_QUEUE;

	(void)unused;
	if (link && !link->busy && (link->size || link->dropped)) {
		gator_an_put_dropped(link);
		setsockopt(link->fd, SOL_SOCKET, SO_SNDBUF, &size, sizeof(size));
		gator_an_send(link);
	}
	gator_an_disconnect();
}

/* At exit, or when the library is unloaded. */
__attribute__((destructor)) static void gator_an_unload(void)
{
	gator_an_finish(NULL);
	if (__atomic_exchange_n(&gator_an_shared.has_key, 0, __ATOMIC_ACQ_REL))
		pthread_key_delete(gator_an_shared.key);
}

/* A forked child leaves the connection and its queue to the parent, and makes its own. */
static inline void gator_an_set_up(void)
{
	pthread_atfork(NULL, NULL, gator_an_disconnect);
	if (!pthread_key_create(&gator_an_shared.key, gator_an_finish))
		__atomic_store_n(&gator_an_shared.has_key, 1, __ATOMIC_RELEASE);
}

/* Any user can listen on the name, so only root and the program's own user are told anything. */
static inline int gator_an_reach(int fd)
{
	struct sockaddr_un address;
	uint32_t peer[3]; /* pid, uid, gid */
	socklen_t size = sizeof(peer);

	memset(&address, 0, sizeof(address));
	address.sun_family = AF_UNIX;
	memcpy(address.sun_path + 1, GATOR_ANNOTATE_ADDRESS, sizeof(GATOR_ANNOTATE_ADDRESS) - 1);
	return !connect(fd, (struct sockaddr *)&address,
			offsetof(struct sockaddr_un, sun_path) + sizeof(GATOR_ANNOTATE_ADDRESS)) &&
	       !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, peer, &size) &&
	       (peer[1] == 0 || peer[1] == geteuid());
}

__attribute__((noinline, cold)) static int gator_an_connect(void)
{
	int saved = errno;
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	struct gator_an_link *link = NULL;

	if (fd >= 0 && gator_an_reach(fd))
		link = (struct gator_an_link *)calloc(1, sizeof(*link));
	if (!link) {
		if (fd >= 0)
			close(fd);
		__atomic_store_n(&gator_an_shared.failed_at, gator_an_milliseconds(),
				 __ATOMIC_RELAXED);
		errno = saved;
		return 0;
	}
	pthread_once(&gator_an_shared.once, gator_an_set_up);
	if (__atomic_load_n(&gator_an_shared.has_key, __ATOMIC_ACQUIRE))
		pthread_setspecific(gator_an_shared.key, link);
	/* The opening ends with a zero: counter ids are private to the process. */
	link->fd = fd;
	gator_an_put(link, "ANNOTATE 5\n", 11);
	gator_an_put_fixed(link->queue + 11, (uint32_t)gator_an_syscall(SYS_gettid));
	gator_an_put_fixed(link->queue + 15, (uint32_t)getpid());
	link->size = 20;
	gator_an_own = link;
	errno = saved;
	return 1;
}

/* After a capture has ended, it stays true until the thread's next annotation. */
static inline int gator_annotate_enabled(void)
{
	uint32_t failed_at;

	if (gator_an_own)
		return 1;
	failed_at = __atomic_load_n(&gator_an_shared.failed_at, __ATOMIC_RELAXED);
	if (failed_at && gator_an_milliseconds() - failed_at < GATOR_AN_RETRY_MS)
		return 0;
	return gator_an_connect();
}

/* A counter's id is an FNV hash of its kind and name, the same in every thread. */
static inline int32_t gator_an_define(struct gator_an_link *link, int kind, const char *name)
{
	/* Scale 1, stacked, filled, no averages or activities, one core, the theme's colour. */
	static const unsigned char look[] = { 1, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0 };
	uint32_t id = 2166136261U ^ (uint32_t)kind;
	size_t body;

	for (const char *at = name; *at; at++)
		id = (id * 16777619U) ^ (unsigned char)*at;
	id = (id * 16777619U) >> 2 | 1U << 30;
	if (link->defined[id % GATOR_AN_DEFINED] == id)
		return (int32_t)id;
	link->defined[id % GATOR_AN_DEFINED] = id;
	body = gator_an_open(link, GATOR_AN_DEFINE);
	gator_an_put_packed(link, id);
	gator_an_put_packed(link, 0); /* not for each core */
	gator_an_put_packed(link, kind);
	gator_an_put_packed(link, kind == GATOR_AN_ABSOLUTE ? 4 : 2); /* maximum, or accumulate */
	gator_an_put(link, look, sizeof(look));
	gator_an_put(link, "Application", sizeof("Application"));
	gator_an_put_text(link, name);
	gator_an_put(link, "\0", 2); /* the name's end, and no units */
	gator_an_close(link, body);
	return (int32_t)id;
}

/* @which is a text's channel, or a counter's kind. */
static inline void gator_an_queue(struct gator_an_link *link, int code, int32_t which,
				  const char *text, int64_t value)
{
	struct gator_an_time now;
	int32_t id = 0;
	size_t body;

	if (link->size + GATOR_AN_CALL_MAX > GATOR_AN_QUEUE) {
		link->dropped += link->dropped < UINT32_MAX;
		return;
	}
	gator_an_put_dropped(link);
	if (code == GATOR_AN_VALUE)
		id = gator_an_define(link, which, text);
	body = gator_an_open(link, code);
	gator_an_clock(GATOR_AN_CLOCK_RAW, &now);
	gator_an_put_packed(link, (int64_t)now.seconds * 1000000000 + now.nanoseconds);
	if (code == GATOR_AN_TEXT)
		gator_an_put_packed(link, which);
	if (code == GATOR_AN_VALUE) {
		gator_an_put_packed(link, 0); /* the core */
		gator_an_put_packed(link, id);
		gator_an_put_packed(link, value);
	} else {
		gator_an_put_text(link, text);
	}
	gator_an_close(link, body);
}

/* A @code of 0 only sends. If the capture has ended, the next may have begun: it tries twice. */
__attribute__((noinline)) static void gator_an_emit(int code, int32_t which, const char *text,
						    int64_t value)
{
	int saved = errno;
	int done = 0;

	for (int attempt = 0; !done && attempt < 2 && gator_annotate_enabled(); attempt++) {
		struct gator_an_link *link = gator_an_own;

		if (__atomic_exchange_n(&link->busy, 1, __ATOMIC_ACQUIRE)) {
			link->dropped++;
			break;
		}
		if (code)
			gator_an_queue(link, code, which, text ? text : "", value);
		else if (link->size + GATOR_AN_CALL_MAX <= GATOR_AN_QUEUE)
			gator_an_put_dropped(link);
		done = gator_an_send(link);
		if (done)
			__atomic_store_n(&link->busy, 0, __ATOMIC_RELEASE);
		else
			gator_an_disconnect();
	}
	errno = saved;
}

static inline void gator_annotate_marker(const char *text)
{
	if (gator_annotate_enabled())
		gator_an_emit(GATOR_AN_MARKER, 0, text, 0);
}

/* Each level of nesting is a channel of the thread, on which an empty text ends the range. */
static inline void gator_annotate_begin(const char *text)
{
	int32_t channel = gator_an_depth++;

	if (gator_annotate_enabled())
		gator_an_emit(GATOR_AN_TEXT, channel, text && *text ? text : "(unnamed)", 0);
}

static inline void gator_annotate_end(void)
{
	if (!gator_an_depth)
		return;
	gator_an_depth--;
	if (gator_annotate_enabled())
		gator_an_emit(GATOR_AN_TEXT, gator_an_depth, "", 0);
}

static inline void gator_annotate_counter(const char *name, int64_t level)
{
	if (gator_annotate_enabled())
		gator_an_emit(GATOR_AN_VALUE, GATOR_AN_ABSOLUTE, name, level);
}

static inline void gator_annotate_count(const char *name, int64_t amount)
{
	if (gator_annotate_enabled())
		gator_an_emit(GATOR_AN_VALUE, GATOR_AN_INCIDENT, name, amount);
}

/* Tries to send the calling thread's queue. Returns 1 if nothing is left in it. */
static inline int gator_annotate_flush(void)
{
	if (gator_an_own)
		gator_an_emit(0, 0, NULL, 0);
	return !gator_an_own || (!gator_an_own->size && !gator_an_own->dropped);
}

static inline void gator_an_leave_scope(const int *scope)
{
	(void)scope;
	gator_annotate_end();
}

#define GATOR_AN_JOIN(a, b) a##b
#define GATOR_AN_SCOPE_NAME(number) GATOR_AN_JOIN(gator_an_scope_, number)
#define GATOR_ANNOTATE_SCOPE(text)                                                            \
	__attribute__((cleanup(gator_an_leave_scope), unused)) const int GATOR_AN_SCOPE_NAME( \
		__COUNTER__) = (gator_annotate_begin(text), 0)

#ifdef __cplusplus
}
#endif

#endif
