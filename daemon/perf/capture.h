/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The state of one running capture, shared by the files of daemon/perf/. */
#ifndef GATOR_DAEMON_PERF_CAPTURE_H
#define GATOR_DAEMON_PERF_CAPTURE_H

#include "daemon/perf/output.h"
#include "daemon/perf/proc.h"
#include "daemon/perf/ring.h"
#include "daemon/perf/setup.h"
#include "protocol/table.h"

#include <sys/resource.h>

/* One event on one CPU: a descriptor for each attached thread, or one for the whole CPU. */
struct gator_perf_set {
	struct gator_buffer fds;
	uint64_t format;
	uint32_t position; /* in its group */
};

enum gator_perf_role {
	GATOR_PERF_SAMPLER,  /* the timer or the trigger; leads the group of carried counters */
	GATOR_PERF_FINE,     /* the faster timer for young threads; see fine.c */
	GATOR_PERF_COPIER,   /* the sampler's twin that copies the stack; see copies.c */
	GATOR_PERF_SWITCHER, /* reads the carried counters at each switch */
	GATOR_PERF_TRACKER,  /* switches, names, forks, exits and mappings */
	GATOR_PERF_BELL,     /* tells of forks at once, so that the fine timer comes on in time */
	GATOR_PERF_ROLES,
};

/* What the counter values in a sample have counted. */
enum gator_perf_carry {
	GATOR_PERF_CARRY_NONE, /* there are none */
	GATOR_PERF_CARRY_CPU,
	GATOR_PERF_CARRY_THREAD, /* the sampled thread, while on this CPU */
};

/* One counter on one CPU. */
struct gator_perf_tally {
	const struct gator_perf_counter *counter;
	struct gator_perf_set set; /* empty for the trigger, which is the sampler */
	struct gator_perf_reading reading;
	uint64_t base;	  /* the total when the CPU last came online */
	uint64_t count;	  /* the last reading, scaled if need be */
	uint64_t settled; /* the count at the last TOTALS */
	uint64_t total;	  /* as the records give it; never falls */
};

struct gator_perf_cpu {
	uint32_t number;
	struct gator_perf_ring ring;
	struct gator_perf_ring copies; /* with a copier: for it and the fine timer */
	struct gator_perf_ring bell;   /* only there to wake us */
	struct gator_perf_set sets[GATOR_PERF_ROLES];
	bool open; /* its events exist */
	uint64_t start_time;
	bool announced; /* between its START and STOP records */

	/* The trigger comes first, and then the other carried counters in the group's order. */
	struct gator_perf_tally *tallies;
	uint32_t count;
	uint32_t carried;
	const struct gator_perf_counter *trigger;
	uint64_t stated;	/* the sum of the values in the last TOTALS */
	bool repeated;		/* that one said nothing new */
	uint32_t switcher_size; /* of the switcher's samples, by which they are known */
	bool fresh;		/* records have carried the totals since the last TOTALS */
	bool switch_read;	/* the switcher has read them for the switch that comes next */
	struct gator_table baselines; /* CARRY_THREAD: each thread's last values */

	uint64_t time;	      /* of the last record put */
	uint64_t floor;	      /* the least time for the next */
	uint64_t last_record; /* the time of the last record taken from the ring */
	uint32_t running;
	bool running_known;
	/* A thread has left, and the next record may show who came in at once. */
	bool leaving;
	uint32_t leave_reason;
	uint64_t leave_time;
	bool standing_in; /* the record at hand is from @ring, though there is a copier */
	uint32_t fine_countdown;
	uint32_t in_exec; /* a thread whose user registers are still those of its last program */

	uint64_t kept;
	uint64_t lost_samples;
	uint64_t lost_events;
	uint64_t lost_stacks;
	uint64_t missed;
	uint64_t switches;
	/* Records lost since the events were opened: by all of them, and as last read by each. */
	uint64_t lost_records;
	uint64_t lost_by[GATOR_PERF_ROLES];
	uint64_t lost_explained;
	bool gap;		  /* a GAP record is owed */
	uint64_t last_sample;	  /* 0 if the next sample cannot be expected at any one time */
	uint64_t spacing;	  /* between samples */
	uint64_t throttled_since; /* 0 when not throttled */
	uint64_t throttled;	  /* nanoseconds not yet counted as missed */
	uint64_t enabled;	  /* the tracker's time at the last check for hotplug */

	/* After a loss: what has been described anew since the capture's @losses had this value. */
	struct gator_table described;
	uint32_t losses;
};

struct gator_perf_capture {
	const struct gator_perf_machine *machine;
	const struct gator_perf_setup *setup;
	const struct gator_plan *plan;
	struct gator_perf_cpu *cpus;
	size_t cpu_count;
	struct gator_buffer roots; /* pid_t: the processes attached to */
	struct rlimit descriptors; /* as it was before the capture */
	int epoll;
	int kick;    /* readable until the first drain */
	int uevents; /* -1 if there are none */

	uint64_t period; /* of the timer; 0 for none */
	uint32_t max_stack;
	uint64_t registers; /* the user registers in each sample, as perf's mask */
	uint32_t stack_bytes;
	enum gator_perf_carry carry;
	bool copier;	  /* there is one, so the sampler's samples only stand in */
	bool frugal;	  /* short of descriptors: the sampler is the tracker too */
	bool many_events; /* reading them all takes long */
	bool count_lost;  /* the samplers count their own lost records */

	uint32_t fine_factor; /* 0 where there is no fine timer */
	bool fine;	      /* it takes the samples from @fine_since on, and did not before */
	uint64_t fine_since;
	bool fine_unsure; /* a thread that was being forked may have missed the last change */
	uint32_t forks;	  /* in the burst that went on until @last_fork */
	uint64_t last_fork;
	unsigned int seed;

	uint64_t start_time;
	uint64_t stop_time; /* 0 while running */
	uint64_t next_read;
	uint64_t next_check;
	uint32_t losses;   /* times that names or mappings may have been lost */
	uint32_t kthreadd; /* 0 if it cannot be seen */
	bool estimated[GATOR_SELECTION_MAX];
	/* Threads with baselines that exited in this drain, and in the one before. */
	struct gator_buffer exited[2];

	uint64_t scratch[GATOR_PERF_RECORD_MAX / 8];
	uint64_t copy_scratch[GATOR_PERF_RECORD_MAX / 8];
	struct gator_perf_output output;
};

#define gator_perf_for_each_cpu(cpu, capture)                 \
	for (struct gator_perf_cpu * (cpu) = (capture)->cpus; \
	     (cpu) < (capture)->cpus + (capture)->cpu_count; (cpu)++)

/* Whether @record is a timer's or a trigger's sample, and not the switcher's. */
static inline bool gator_perf_has_stack(const struct gator_perf_cpu *cpu,
					const struct perf_event_header *record)
{
	return record->type == PERF_RECORD_SAMPLE && record->size != cpu->switcher_size;
}

/* A stream's time never goes back, though the kernel's records may where they nest. */
static inline uint64_t gator_perf_stamp(struct gator_perf_cpu *cpu, uint64_t time)
{
	cpu->time = cpu->floor = time > cpu->floor ? time : cpu->floor;
	return cpu->time;
}

/* capture.c. The arguments of _start() outlive the capture. */
int gator_perf_capture_start(struct gator_perf_capture **started,
			     const struct gator_perf_machine *machine,
			     const struct gator_perf_setup *setup, const struct gator_plan *plan,
			     struct gator_error *error);
int gator_perf_capture_drain(struct gator_perf_capture *capture, struct gator_sink *sink,
			     uint64_t *horizon, struct gator_error *error);
void gator_perf_capture_stop(struct gator_perf_capture *capture);
void gator_perf_capture_free(struct gator_perf_capture *capture);

/* events.c */
/* Settles what samples hold, and which counters each CPU has. */
int gator_perf_lay_out(struct gator_perf_capture *capture);
/* Opens and starts @cpu's events for thread @tid, or -1 for all. On failure none is left. */
int gator_perf_open_events(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
			   pid_t tid, struct gator_error *error);
void gator_perf_disable_events(struct gator_perf_cpu *cpu);
void gator_perf_close_events(struct gator_perf_cpu *cpu);
void gator_perf_set_enable(const struct gator_perf_set *set, bool enable);
/* Adds up the set's events. On failure @sum is left as it was. */
int gator_perf_set_read(const struct gator_perf_set *set, struct gator_perf_reading *sum);

/* attach.c: finds what the plan names and how many events it can afford, and then opens them. */
int gator_perf_survey(struct gator_perf_capture *capture, struct gator_error *error);
int gator_perf_attach(struct gator_perf_capture *capture, struct gator_error *error);

/* convert.c: puts the records of @cpu's ring, up to @until, on its stream. */
void gator_perf_convert(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
			uint64_t until);

/* rings.c */
int gator_perf_open_rings(struct gator_perf_capture *capture, struct gator_error *error);
void gator_perf_close_rings(struct gator_perf_cpu *cpu);

/* copies.c: the next record of @cpu's two rings that is of use, or NULL. Sets @standing_in. */
const struct perf_event_header *gator_perf_peek_both(struct gator_perf_capture *capture,
						     struct gator_perf_cpu *cpu, uint64_t until);

/* stack.c: fills in the stacks, ABI and link register from a sample's words at the call chain. */
void gator_perf_plan_stacks(struct gator_perf_capture *capture);
/* Makes the copies of the stack smaller, if rings of this size need that. */
void gator_perf_fit_stacks(struct gator_perf_capture *capture, size_t ring_size);
size_t gator_perf_take_stack(const struct gator_perf_capture *capture, struct gator_sample *sample,
			     const uint64_t *words);

/* totals.c */
void gator_perf_read_counters(struct gator_perf_capture *capture);
/* Takes in the group values at @words, from thread @tid. Returns whether they were whole. */
bool gator_perf_carry(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
		      const uint64_t *words, uint32_t tid);
/* Brings the totals up to the last reading; @last says that no more samples will come. */
void gator_perf_settle(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu, bool last);
void gator_perf_put_totals(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
			   uint32_t flags, uint64_t time);
void gator_perf_forget_exited(struct gator_perf_capture *capture);
void gator_perf_forget_baselines(struct gator_perf_cpu *cpu);

/* loss.c */
void gator_perf_note_lost(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
			  uint64_t records, uint64_t time);
/* Counts the samples that throttling has cost up to @time. */
void gator_perf_note_throttled(struct gator_perf_cpu *cpu, uint64_t time);
/* After a loss, describes a sampled thread and its process anew, once. */
void gator_perf_redescribe(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
			   uint32_t pid, uint32_t tid, uint64_t time);

/* fine.c */
uint32_t gator_perf_fine_factor(const struct gator_plan *plan);
void gator_perf_note_fork(struct gator_perf_capture *capture, uint64_t time);
/* Turns the fine timer on or off, just after the rings have been read. */
void gator_perf_steer_fine(struct gator_perf_capture *capture, uint64_t now);
/* Whether to keep a sample that a timer with @period took at @time. */
bool gator_perf_thin(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
		     uint64_t period, uint64_t time);

static inline bool gator_perf_was_fine(const struct gator_perf_capture *capture, uint64_t time)
{
	return capture->fine == (time >= capture->fine_since);
}

/* hotplug.c */
int gator_perf_open_uevents(void);
/* Follows CPUs and kernel modules that come and go. */
void gator_perf_follow_changes(struct gator_perf_capture *capture, uint64_t now);

#endif
