/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A probe is a counter that the source offers; a gauge is one series of it in a capture. */
#ifndef GATOR_DAEMON_SYSTEM_PROBE_H
#define GATOR_DAEMON_SYSTEM_PROBE_H

#include <regex.h>

#include "daemon/system/polled.h"
#include "xml/counters.h"

#define GATOR_CPU_FOLDER "/sys/devices/system/cpu"

/* How readings become values. */
enum gator_probe_mode {
	GATOR_PROBE_LEVEL,     /* as they are, when they change */
	GATOR_PROBE_FREQUENCY, /* the same in Counter frames, and 0 while the CPU is offline */
	GATOR_PROBE_RATE,      /* the growth of a total, over the interval */
	GATOR_PROBE_AMOUNT,    /* the growth of a total, at the instant of reading */
};

struct gator_gauge;

/* Takes a reading from the @text of the gauge's file. Returns false if there is none. */
typedef bool gator_reader_fn(struct gator_gauge *gauge, const char *text, uint64_t *reading);

struct gator_probe {
	struct gator_probe *next;
	char name[GATOR_NAME_SIZE];
	gator_reader_fn *read; /* NULL for a derived counter, which only needs a key */
	enum gator_probe_mode mode;
	const char *field; /* gator_read_meminfo(): the line, or NULL for the memory in use */
	uint32_t column;   /* gator_read_network() and gator_read_disks(), counted after the name */
	uint32_t scale;	   /* from the file's unit to the counter's */
	bool per_process;  /* the profiled processes' resident sizes go with it */
	bool per_cpu;	   /* there is a gauge for each of @cpus */
	bool in_cpu_folder; /* and @path lies in that CPU's folder */
	bool from_user;	    /* an events file names it */
	bool has_regex;
	regex_t regex;
	uint64_t cpus[GATOR_CPUS_MAX / 64];
	char *path; /* below the root */
};

struct gator_device;

struct gator_gauge {
	const struct gator_probe *probe;
	const char *root;
	gator_reader_fn *read;
	struct gator_polled *file;
	uint32_t key;
	uint32_t cpu;
	int32_t process;
	bool started; /* @last is a reading */
	bool quiet;   /* the last delta was 0 */
	uint64_t last;
	/* For readers that add up parts which wrap, come and go. */
	uint64_t total;
	uint32_t sum;
	struct gator_device *devices;
	size_t device_count;
};

/* Adds what the system under @root has to @inventory, and makes the list of its probes. */
int gator_probes_discover(const char *root, struct gator_inventory *inventory,
			  struct gator_probe **probes);
void gator_probes_free(struct gator_probe **probes);

gator_reader_fn gator_read_number;
gator_reader_fn gator_read_regex;
gator_reader_fn gator_read_meminfo;
gator_reader_fn gator_read_resident;
gator_reader_fn gator_read_interrupts;
gator_reader_fn gator_read_network;
gator_reader_fn gator_read_disks;

#endif
