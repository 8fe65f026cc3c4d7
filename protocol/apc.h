/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The writer of .apc folders, and the names in them. docs/capture-format.md gives the formats. */
#ifndef GATOR_PROTOCOL_APC_H
#define GATOR_PROTOCOL_APC_H

#include "protocol/env.h"
#include "protocol/error.h"

#define GATOR_APC_SUFFIX ".apc"
#define GATOR_APC_DATA "0000000000"
#define GATOR_APC_FORMAT "format"
#define GATOR_APC_FORMAT_TEXT "gator capture 1\n"
#define GATOR_APC_COMPLETE "complete"
#define GATOR_APC_COMMAND "command"
#define GATOR_APC_STATUS "status"
#define GATOR_APC_IMAGE_INDEX "images.txt"
#define GATOR_APC_KERNEL_INDEX "kernel.txt"
#define GATOR_APC_TRACE "trace"
#define GATOR_APC_STACKS "stacks"
#define GATOR_APC_DRAFT "draft"
/* Folders of files named by ID, in a capture and in the host's cache alike. */
#define GATOR_APC_IMAGES "images"
#define GATOR_APC_SYMBOLS "symbols"
/* Holds perf-PID.map files. */
#define GATOR_APC_JIT "jit"
/* An ID is a build ID in lower-case hex or, for want of one, this and a number. */
#define GATOR_APC_NO_ID "none-"
/* The kernel's own name in the kernel index. */
#define GATOR_APC_KERNEL_NAME "[kernel]"
/* The host's cache, below $XDG_CACHE_HOME. */
#define GATOR_APC_CACHE "gator"

struct gator_apc_options {
	const char *path; /* GATOR_APC_SUFFIX is added if missing */
	bool force;	  /* may replace a capture */
	bool sync;	  /* a thread puts appended data on the medium twice a second */
	/* The documents. Any may be NULL. */
	const char *captured;
	const char *counters;
	const char *events;
	const char *session;
	char *const *command; /* the launched program's arguments, ended by NULL; or NULL */
};

struct gator_apc;

/* Fails if gator_apc_create() would refuse @path. It changes nothing. */
int gator_apc_check(const char *path, bool force, struct gator_error *error);

/* Writes the format version and the documents into a hidden folder beside the path. */
int gator_apc_create(const struct gator_apc_options *options, struct gator_apc **apc,
		     struct gator_error *error);

/* Gives the folder its name, in place of any old capture. Call it once the capture has started. */
int gator_apc_commit(struct gator_apc *apc, struct gator_error *error);

/* The folder's name once committed, with its suffix. */
const char *gator_apc_path(const struct gator_apc *apc);

/*
 * Queues bytes for the data file; @apc is a struct gator_apc, so that this can be a translator's
 * write(). After a failure it takes nothing more, and gator_apc_flush() gives the message.
 */
int gator_apc_write(void *apc, const void *data, size_t size);

/* How many bytes gator_apc_write() has taken. */
uint64_t gator_apc_data_size(const struct gator_apc *apc);

/* Writes out what is queued. Call it after each advance, and at least twice a second. */
int gator_apc_flush(struct gator_apc *apc, struct gator_error *error);

/*
 * Side files. @name is one of the names above, or such a folder, a slash and a name that the caller
 * has made up: never text from an agent.
 */

/* Appends to one of the few files that grow during the capture. @name outlives the writer. */
int gator_apc_append(struct gator_apc *apc, const char *name, const void *data, size_t size,
		     struct gator_error *error);
/* Removes such a file, if there is one, in a capture that is not synced. */
void gator_apc_remove(struct gator_apc *apc, const char *name);

/*
 * Returns a descriptor, open for reading and writing, of a file that appears as @name only with
 * gator_apc_keep(). Either that or gator_apc_drop() closes it.
 */
int gator_apc_begin(struct gator_apc *apc, const char *name, struct gator_error *error);
int gator_apc_keep(struct gator_apc *apc, const char *name, int fd, struct gator_error *error);
void gator_apc_drop(struct gator_apc *apc, const char *name, int fd);

/* Stores the content of the regular file @source as @name. */
int gator_apc_copy(struct gator_apc *apc, const char *name, int source, struct gator_error *error);

/* Makes @name a hard link to @source, if the two lie on one file system that has such links. */
bool gator_apc_link(struct gator_apc *apc, const char *name, const char *source);

/* The folder's descriptor, for reading side files back. It stays the writer's. */
int gator_apc_folder(const struct gator_apc *apc);

/* Notes how the launched program ended, given its status from wait(). */
int gator_apc_set_status(struct gator_apc *apc, int status, struct gator_error *error);

/* Flushes, and writes the completion mark. */
int gator_apc_complete(struct gator_apc *apc, struct gator_error *error);

/* Flushes a committed folder, which stays, marked complete or not. Removes any other. Takes NULL.
 */
void gator_apc_close(struct gator_apc *apc);

/* How the name of a folder begins until it is committed. */
#define GATOR_APC_HIDDEN ".gator-"

/* Removes such a folder if its writer has died. */
void gator_apc_remove_abandoned(const char *path);

#endif
