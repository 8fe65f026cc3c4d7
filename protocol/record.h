/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Records: what every source produces, what the module's rings hold, and what the compact
 * stream carries. They hold raw addresses, running totals and absolute CLOCK_MONOTONIC_RAW
 * times; protocol/translate.h turns them into frames. Freestanding.
 *
 * A record is 8-byte aligned, a multiple of 8 bytes long, and laid out alike on 32-bit and
 * 64-bit machines. Writers zero all padding. Records belong to a stream, within which time
 * does not go back.
 */
#ifndef GATOR_PROTOCOL_RECORD_H
#define GATOR_PROTOCOL_RECORD_H

#include "protocol/env.h"

#define GATOR_RECORD_MAX 131072
#define GATOR_CPUS_MAX 1024
/* Walked frames in each of a sample's kernel and user parts, the PC included. */
#define GATOR_DEPTH_MAX 128
/* Counter totals that a sample or a switch carries. */
#define GATOR_CARRIED_MAX 40
/* Keys that the TOTALS records of one CPU name, all told. */
#define GATOR_TOTALS_MAX 64
#define GATOR_COMM_SIZE 16
/* A path or a core's name, with its NUL. */
#define GATOR_PATH_MAX 4096

enum gator_stream {
	GATOR_STREAM_CONTROL, /* BEGIN and CORE, and whatever gatord's own loop adds */
	GATOR_STREAM_SOURCE,  /* the sampling source's records that belong to no CPU */
	GATOR_STREAM_SYSTEM,  /* polled counters */
	GATOR_STREAM_ANNOTATIONS,
	GATOR_STREAM_TRACE,
	GATOR_STREAM_CPU0 = 8, /* CPU n is stream GATOR_STREAM_CPU0 + n */
	GATOR_STREAMS_MAX = GATOR_STREAM_CPU0 + GATOR_CPUS_MAX,
};

/*
 * The accounting counters, which every capture has for each CPU:
 * samples in the capture + LOST + MISSED = TAKEN.
 * Other keys are odd from GATOR_KEY_MODULE in the module, and even from GATOR_KEY_DAEMON in gatord.
 */
enum gator_key {
	GATOR_KEY_TAKEN = 3,  /* samples that were due */
	GATOR_KEY_LOST = 5,   /* samples dropped for want of room */
	GATOR_KEY_MISSED = 7, /* periods that passed without a sample: late timer, throttling */
	GATOR_KEY_LOST_EVENTS = 9, /* other records dropped: switches, names, annotations */
	GATOR_KEY_UNMAPPED = 11,   /* kept samples with a user PC in no known mapping */
	GATOR_KEY_MODULE = 13,
	GATOR_KEY_DAEMON = 4,
};

#define GATOR_ACCOUNTS 5
#define GATOR_ACCOUNT_KEY(index) (GATOR_KEY_TAKEN + 2 * (index))

/* The counter name for GATOR_ACCOUNT_KEY(index). */
extern const char *const gator_account_names[GATOR_ACCOUNTS];

enum gator_record_type {
	GATOR_RECORD_NONE, /* never valid, so that zeroed memory is no record */
	GATOR_RECORD_BEGIN,
	GATOR_RECORD_CORE,
	GATOR_RECORD_SAMPLE,
	GATOR_RECORD_SWITCH,
	GATOR_RECORD_TOTALS,
	GATOR_RECORD_VALUES,
	GATOR_RECORD_THREAD,
	GATOR_RECORD_EXIT, /* a bare header: thread @tid has gone */
	GATOR_RECORD_MAPPING,
	GATOR_RECORD_ANNOTATE,
	GATOR_RECORD_EXTERNAL,
	GATOR_RECORD_TRACE_SOURCE, /* this and the next are in protocol/trace.h */
	GATOR_RECORD_TRACE_DATA,
	GATOR_RECORD_CHANGED,
	GATOR_RECORD_TYPES, /* sinks pass on or skip any type from here up */
};

struct gator_record {
	uint16_t type;
	uint16_t words; /* the whole record, in units of 8 bytes */
	uint32_t tid;	/* 0 where no thread is meant */
	uint64_t time;
};

/* The first record of a capture, on the control stream. Its time is the clock base. */
struct gator_begin {
	struct gator_record head;
	uint64_t wall_clock;
	uint64_t uptime;
	uint32_t flags;
	uint32_t period;   /* of the sampling timer in nanoseconds; 0 for none */
	char attributes[]; /* NUL-terminated name and value pairs, ended by an empty name */
};

#define GATOR_BEGIN_LINK_REGISTER 1 /* stacks give the link register after the user PC */
#define GATOR_BEGIN_USER_STATE 2    /* samples may carry user state */
#define GATOR_BEGIN_CHANGES 4 /* a file stays the same until a CHANGED record says otherwise */

struct gator_core {
	struct gator_record head;
	uint32_t cpu;
	uint32_t cpuid;
	char name[];
};

enum gator_abi {
	GATOR_ABI_NONE, /* no user part */
	GATOR_ABI_ARM64,
	GATOR_ABI_ARM,
	GATOR_ABI_THUMB,
	GATOR_ABI_X86_64,
	GATOR_ABI_X86,
};

#define GATOR_SAMPLE_CUT 1 /* the user stack goes on beyond the last frame */

/*
 * On a CPU's stream. @data holds @counters totals, then @kernel addresses, then @user addresses.
 * Each part runs from its PC outwards. Whatever follows them in the record is user state
 * for unwinding on the host: see protocol/user_state.h and protocol/stack_delta.h.
 */
struct gator_sample {
	struct gator_record head;
	uint32_t pid;
	uint8_t counters;
	uint8_t kernel;
	uint8_t user;
	uint8_t abi;
	uint32_t weight;  /* events since the last sample; 0 for the timer */
	uint16_t trigger; /* key of the counter that overflowed; 0 for the timer */
	uint16_t flags;
	uint64_t link; /* the user link register; 0 where there is none */
	uint64_t data[];
};

enum gator_switch_reason {
	GATOR_SWITCH_SLEEP,
	GATOR_SWITCH_PREEMPT,
	GATOR_SWITCH_IO,
};

/* On a CPU's stream. head.tid now runs; 0 is idle, or a thread that is not profiled. */
struct gator_switch {
	struct gator_record head;
	uint32_t reason; /* why the previous thread left */
	uint32_t counters;
	uint64_t totals[];
};

struct gator_value {
	uint64_t key;
	uint64_t value;
};

#define GATOR_TOTALS_START 1 /* the CPU starts or comes online, running head.tid */
#define GATOR_TOTALS_STOP 2  /* the CPU stops or goes offline */
#define GATOR_TOTALS_GAP 4   /* records were dropped before this one; head.tid runs now */

/*
 * On a CPU's stream: running totals, each counted from 0 at the start of the capture. Samples
 * and switches that follow carry either no totals or those of the first @carried keys, in order.
 */
struct gator_totals {
	struct gator_record head;
	uint32_t flags;
	uint16_t carried;
	uint16_t count;
	struct gator_value values[];
};

#define GATOR_VALUES_SPARSE 1 /* goes in Counter frames, not in Block counter frames */

/* On any stream: values for @cpu (0 if system-wide) that reach the host as they are. */
struct gator_values {
	struct gator_record head;
	uint16_t cpu;
	uint8_t flags;
	uint8_t count;
	int32_t process; /* 0 for none, -1 for the system figure of a per-process counter */
	struct gator_value values[];
};

enum gator_thread_event {
	GATOR_THREAD_NAME, /* it exists, or was renamed; repeats are harmless */
	GATOR_THREAD_FORK, /* it is new; a new process inherits the mappings of @parent */
	GATOR_THREAD_EXEC, /* its process has dropped its mappings and other threads */
};

struct gator_thread {
	struct gator_record head;
	uint32_t pid;
	uint32_t parent;     /* FORK: the forking process */
	uint32_t parent_tid; /* FORK: the forking thread, whose name an empty @name takes */
	uint16_t event;
	uint16_t kernel;	    /* 1 for a kernel thread */
	char name[GATOR_COMM_SIZE]; /* NUL-padded */
};

enum gator_mapping_kind {
	GATOR_MAPPING_ANONYMOUS,
	GATOR_MAPPING_FILE,
	GATOR_MAPPING_PROGRAM, /* a file that is the process's executable */
	GATOR_MAPPING_VDSO,    /* named "[vdso]", or "[vdso32]" for a compat process */
	GATOR_MAPPING_MODULE,  /* a kernel module's code; @pid is 0 */
};

/*
 * Executable memory of process @pid from this time on. It replaces what it overlaps. Until a
 * PROGRAM mapping says otherwise, the first file mapped after an exec is taken as the program.
 */
struct gator_mapping {
	struct gator_record head;
	uint32_t pid;
	uint32_t kind;
	uint64_t start;
	uint64_t end;
	uint64_t offset; /* of @start in the file */
	uint64_t inode;
	uint32_t major;
	uint32_t minor;
	char path[];
};

/* A file that is about to be mapped again may no longer hold what the host was told of it. */
struct gator_changed {
	struct gator_record head;
	uint64_t inode;
	uint32_t major;
	uint32_t minor;
};

/*
 * ANNOTATE: thread head.tid wrote to gatorfs `annotate` on CPU @id. EXTERNAL: connection @id
 * sent bytes. In both, a size of 0 says that the writer has closed.
 */
struct gator_bytes {
	struct gator_record head;
	uint32_t id;
	uint32_t size; /* at most GATOR_BYTES_MAX */
	uint8_t bytes[];
};

#define GATOR_BYTES_MAX 65536

static inline size_t gator_record_size(const struct gator_record *record)
{
	return (size_t)record->words * 8;
}

static inline size_t gator_record_align(size_t size)
{
	return (size + 7) & ~(size_t)7;
}

/* Fills in a header. @size is rounded up; the caller zeroes the padding. */
static inline void gator_record_init(struct gator_record *record, enum gator_record_type type,
				     size_t size, uint32_t tid, uint64_t time)
{
	record->type = type;
	record->words = gator_record_align(size) / 8;
	record->tid = tid;
	record->time = time;
}

static inline const struct gator_record *gator_record_next(const struct gator_record *record)
{
	return (const struct gator_record *)((const uint64_t *)record + record->words);
}

#define gator_for_each_record(record, records, size)                                          \
	for ((record) = (records); (const char *)(record) < (const char *)(records) + (size); \
	     (record) = gator_record_next(record))

/*
 * Whether a whole record lies in the @room bytes at @record, with every count and string inside
 * it. Whoever takes records from outside the program checks them; sinks trust their input.
 */
bool gator_record_valid(const struct gator_record *record, size_t room);

/*
 * A stage of the pipeline, embedded in its owner's structure. Both calls return 0 or a negative
 * errno, and after an error the capture ends.
 */
struct gator_sink {
	/* Takes whole valid records of one stream, and keeps no pointer to them. */
	int (*push)(struct gator_sink *sink, uint32_t stream, const void *records, size_t size);
	/*
	 * Says that all records up to @horizon have been pushed, and asks the stage to hand on
	 * what it holds. GATOR_HORIZON_END ends the capture. A record that still comes in
	 * behind a horizon is kept, but may be seen out of order with other streams.
	 */
	int (*advance)(struct gator_sink *sink, uint64_t horizon);
};

#define GATOR_HORIZON_END (~0ULL)

static inline int gator_sink_put(struct gator_sink *sink, uint32_t stream,
				 const struct gator_record *record)
{
	return sink->push(sink, stream, record, gator_record_size(record));
}

/*
 * Adds a pair to a zeroed BEGIN record that has @room bytes and an initialised header, and grows
 * the record. Returns -ENOSPC if it does not fit.
 */
int gator_begin_add(struct gator_begin *begin, size_t room, const char *name, const char *value);

/* Adds the attributes that name a key, for readers with no captured.xml. @event may be -1. */
int gator_begin_add_key(struct gator_begin *begin, size_t room, uint32_t key, const char *name,
			int64_t event);

#endif
