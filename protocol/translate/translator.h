/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The translator's state, private to this folder. */
#ifndef GATOR_PROTOCOL_TRANSLATE_TRANSLATOR_H
#define GATOR_PROTOCOL_TRANSLATE_TRANSLATOR_H

#include "protocol/frame_writer.h"
#include "protocol/translate.h"

/* Room for @count packed integers. */
#define PACKED(count) ((size_t)(count)*GATOR_PACKED_MAX)

#define GATOR_ENTRY_CACHE_BITS 11

/* A stack entry, packed once for an address under one layout. */
struct gator_entry {
	uint64_t address;
	uint32_t layout;
	uint16_t size;
	uint16_t mapped;
	uint8_t bytes[16];
};

struct gator_running_total {
	uint64_t total;
	uint32_t key;
	bool quiet; /* the last delta sent was 0 */
};

struct gator_translator_cpu {
	struct gator_frame backtrace;
	struct gator_frame counters;
	struct gator_frame sched;
	uint64_t time; /* the latest in any of these frames */
	uint64_t unmapped;
	bool running;	  /* between START and STOP */
	uint32_t carried; /* the first so many totals */
	uint32_t count;
	struct gator_running_total totals[GATOR_TOTALS_MAX + 1]; /* one is the translator's own */
};

struct gator_translator {
	struct gator_sink sink;
	struct gator_translator_options options;
	struct gator_frame_writer writer;
	struct gator_tasks *tasks;
	const struct gator_process *modules;
	struct gator_progress progress;
	bool begun;
	bool link_register;
	bool told_of_changes;
	uint64_t clock_base;
	int32_t next_cookie;
	/* The thread of the latest sample; NULL once @tasks has changed. */
	struct gator_task *recent;
	/* The frames that all CPUs share, and the latest time in each, by type. */
	struct gator_frame frames[GATOR_FRAME_ACTIVITY + 1];
	uint64_t times[GATOR_FRAME_ACTIVITY + 1];
	uint32_t cpu_count; /* one above the highest seen */
	struct gator_translator_cpu *cpus[GATOR_CPUS_MAX];
	struct gator_entry entries[1 << GATOR_ENTRY_CACHE_BITS];
};

/* A record's time since the start, held at *latest if it would go back. */
static inline uint64_t gator_translate_time(const struct gator_translator *translator,
					    const struct gator_record *record, uint64_t *latest)
{
	int64_t time = (int64_t)(record->time - translator->clock_base);

	if (likely(time > (int64_t)*latest))
		*latest = time;
	return *latest;
}

/* Packs a record's time for a shared frame. */
static inline uint8_t *gator_translate_stamp(struct gator_translator *translator, uint8_t *out,
					     enum gator_frame_type type,
					     const struct gator_record *record)
{
	return gator_pack64(out,
			    gator_translate_time(translator, record, &translator->times[type]));
}

/* threads.c */
int gator_translate_cookie(struct gator_translator *translator, struct gator_file *file);
int gator_translate_program(struct gator_translator *translator,
			    const struct gator_process *process, int32_t *cookie);
int gator_translate_link(struct gator_translator *translator, const struct gator_record *record,
			 struct gator_task *task, int32_t cookie);
int gator_translate_thread(struct gator_translator *translator, const struct gator_thread *thread);

/* stacks.c. This and the calls of counters.c stamp their messages with cpu->time. */
int gator_translate_stack(struct gator_translator *translator, struct gator_translator_cpu *cpu,
			  const struct gator_sample *sample);

/* counters.c */
int gator_translate_carried(struct gator_translator *translator, struct gator_translator_cpu *cpu,
			    const uint64_t *totals, uint32_t count);
int gator_translate_totals(struct gator_translator *translator, struct gator_translator_cpu *cpu,
			   const struct gator_totals *totals);
int gator_translate_values(struct gator_translator *translator, struct gator_translator_cpu *cpu,
			   const struct gator_values *values);

/* messages.c: the records that map onto one message each. */
int gator_translate_begin(struct gator_translator *translator, const struct gator_begin *begin);
int gator_translate_core(struct gator_translator *translator, const struct gator_core *core);
int gator_translate_switch(struct gator_translator *translator, struct gator_translator_cpu *cpu,
			   uint32_t tid, uint32_t reason);
int gator_translate_exit(struct gator_translator *translator, struct gator_translator_cpu *cpu,
			 uint32_t tid);
int gator_translate_annotate(struct gator_translator *translator, const struct gator_bytes *bytes);
int gator_translate_external(struct gator_translator *translator, const struct gator_bytes *bytes);

#endif
