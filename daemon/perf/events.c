// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The events of one CPU and thread: what they are, and their opening. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "daemon/perf/capture.h"
#include "daemon/perf/pmu.h"

#define FINE_STACK_BYTES 12288
/* Of a sample that may stand in for the copier's: enough for a leaf's return address. */
#define SPARE_STACK_BYTES 16
#define EVENTS_MAX (GATOR_PERF_ROLES + GATOR_CARRIED_MAX)

static struct perf_event_attr counter_attr(const struct gator_perf_capture *capture,
					   const struct gator_perf_counter *counter, uint32_t cpu)
{
	struct perf_event_attr attr = gator_perf_attr(counter->type, counter->event);

	if (counter->kind == GATOR_PERF_HARDWARE)
		attr = gator_perf_pmu_attr(capture->machine, counter->cluster, cpu, counter->event);
	attr.exclude_kernel = capture->plan->exclude_kernel && counter->kind != GATOR_PERF_KERNEL;
	attr.read_format = GATOR_PERF_FORMAT_TIMES;
	return attr;
}

/* Whether the PMU has room now for all of @cluster's counters at once. */
static bool group_fits(const struct gator_perf_capture *capture,
		       const struct gator_perf_cluster *cluster)
{
	struct gator_perf_reading reading;
	int fds[GATOR_CARRIED_MAX];
	size_t count = 0;
	bool fits = true;
	cpu_set_t home;

	for (size_t i = 0; fits && i < capture->setup->count && count < ARRAY_SIZE(fds); i++) {
		const struct gator_perf_counter *counter = &capture->setup->counters[i];
		struct perf_event_attr attr;

		if (counter->cluster != cluster || counter->kind != GATOR_PERF_HARDWARE)
			continue;
		attr = counter_attr(capture, counter, cluster->test_cpu);
		attr.pinned = attr.disabled = !count;
		fds[count] = gator_perf_open(&attr, 0, cluster->test_cpu, count ? fds[0] : -1);
		fits = fds[count] >= 0;
		count += fits;
	}
	if (fits && count && !gator_perf_visit(cluster->test_cpu, &home)) {
		ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0);
		fits = !gator_perf_read(fds[0], GATOR_PERF_FORMAT_TIMES, 0, &reading);
		gator_perf_leave(&home);
	}
	while (count)
		close(fds[--count]);
	return fits;
}

static enum gator_perf_carry choose_carry(const struct gator_perf_capture *capture)
{
	const struct gator_perf_machine *machine = capture->machine;
	const struct gator_plan *plan = capture->plan;
	bool wanted = false;

	for (size_t i = 0; i < capture->setup->count; i++) {
		const struct gator_perf_counter *counter = &capture->setup->counters[i];

		/* The software counters that come by default do not justify dearer samples. */
		wanted |= counter->kind == GATOR_PERF_HARDWARE ||
			  (counter->kind != GATOR_PERF_SWITCHES && !counter->optional);
	}
	if (!wanted || (!plan->system_wide && (!machine->inherited_read || !plan->rate)))
		return GATOR_PERF_CARRY_NONE;
	for (size_t i = 0; i < machine->cluster_count; i++)
		if (!group_fits(capture, &machine->clusters[i]))
			return GATOR_PERF_CARRY_NONE;
	return plan->system_wide ? GATOR_PERF_CARRY_CPU : GATOR_PERF_CARRY_THREAD;
}

enum rank {
	RANK_TRIGGER,
	RANK_EVENT,
	RANK_RECORDS
};

static void add_tallies(const struct gator_perf_setup *setup, struct gator_perf_cpu *cpu,
			enum rank rank)
{
	for (size_t i = 0; i < setup->count && cpu->count < GATOR_CARRIED_MAX; i++) {
		const struct gator_perf_counter *counter = &setup->counters[i];
		enum rank own = counter->period ? RANK_TRIGGER : RANK_EVENT;

		if (counter->kind == GATOR_PERF_SWITCHES)
			own = RANK_RECORDS;
		if (own == rank && gator_perf_counts_on(counter, cpu->number))
			cpu->tallies[cpu->count++].counter = counter;
	}
}

int gator_perf_lay_out(struct gator_perf_capture *capture)
{
	const struct gator_plan *plan = capture->plan;

	capture->period = plan->rate ? (GATOR_NS_PER_S + plan->rate / 2) / plan->rate : 0;
	capture->carry = choose_carry(capture);
	capture->fine_factor = gator_perf_fine_factor(plan);
	/* In reading a group, many kernels give a living child's figure, 0, for the sum. */
	capture->count_lost =
		capture->machine->counts_lost && capture->carry != GATOR_PERF_CARRY_THREAD;
	gator_perf_plan_stacks(capture);
	capture->copier =
		plan->unwind == GATOR_UNWIND_TABLES && capture->stack_bytes && capture->period;

	gator_perf_for_each_cpu(cpu, capture) {
		cpu->tallies = calloc(capture->setup->count + 1, sizeof(*cpu->tallies));
		if (!cpu->tallies)
			return -ENOMEM;
		add_tallies(capture->setup, cpu, RANK_TRIGGER);
		cpu->trigger = cpu->tallies[0].counter;
		add_tallies(capture->setup, cpu, RANK_EVENT);
		cpu->carried = capture->carry ? cpu->count : 0;
		add_tallies(capture->setup, cpu, RANK_RECORDS);
		cpu->spacing = capture->period;
	}
	return 0;
}

static void add_tracking(struct perf_event_attr *attr)
{
	attr->mmap = attr->mmap2 = 1;
	attr->comm = attr->comm_exec = 1;
	attr->task = 1;
	attr->context_switch = 1;
}

static void add_reading(const struct gator_perf_capture *capture, const struct gator_perf_cpu *cpu,
			struct perf_event_attr *attr)
{
	attr->read_format = capture->count_lost ? GATOR_PERF_FORMAT_LOST : 0;
	if (cpu->carried) {
		attr->sample_type |= PERF_SAMPLE_READ;
		attr->read_format |= PERF_FORMAT_GROUP;
	}
}

/* convert.c and stack.c read what this asks for. */
static struct perf_event_attr sampler_attr(const struct gator_perf_capture *capture,
					   const struct gator_perf_cpu *cpu)
{
	struct perf_event_attr attr =
		gator_perf_attr(PERF_TYPE_SOFTWARE,
				capture->period ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_DUMMY);

	if (cpu->trigger)
		attr = counter_attr(capture, cpu->trigger, cpu->number);
	attr.sample_period = cpu->trigger ? cpu->trigger->period : capture->period;
	attr.exclude_kernel = attr.exclude_callchain_kernel = capture->plan->exclude_kernel;
	/*
	 * The kernel allows so many samples for each tick, and an idle CPU has no tick. Samples of
	 * it would get the timer throttled, and the next thread to wake there would go unseen.
	 */
	attr.exclude_idle = !cpu->trigger;
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr.sample_max_stack = capture->max_stack;
	attr.sample_regs_user = capture->registers;
	attr.sample_stack_user = capture->copier ? SPARE_STACK_BYTES : capture->stack_bytes;
	if (capture->registers)
		attr.sample_type |= PERF_SAMPLE_REGS_USER;
	if (capture->stack_bytes)
		attr.sample_type |= PERF_SAMPLE_STACK_USER;
	if (capture->fine_factor)
		attr.sample_type |= PERF_SAMPLE_PERIOD;
	add_reading(capture, cpu, &attr);
	return attr;
}

/* The events of one CPU and thread, while they are being opened. */
struct opening {
	struct gator_perf_capture *capture;
	struct gator_perf_cpu *cpu;
	pid_t tid;
	int group;
	const char *what; /* is being opened */
	size_t count;
	struct {
		struct gator_perf_set *set;
		int fd;
		bool enable;
	} events[EVENTS_MAX];
};

/* A member of the group needs no enabling: it runs while its leader does. @ring may be NULL. */
static int open_one(struct opening *opening, struct gator_perf_set *set, const char *what,
		    struct perf_event_attr *attr, const struct gator_perf_ring *ring)
{
	const struct gator_plan *plan = opening->capture->plan;
	bool on_exec = plan->launched && opening->tid == plan->pids[0];
	bool alone = opening->group < 0;
	bool steered = set == &opening->cpu->sets[GATOR_PERF_FINE];
	int fd;

	opening->what = what;
	attr->inherit = !plan->system_wide;
	attr->disabled = alone || steered;
	attr->enable_on_exec = alone && !steered && on_exec;
	if (!gator_buffer_reserve(&set->fds, sizeof(fd)))
		return -ENOMEM;
	fd = gator_perf_open(attr, opening->tid, opening->cpu->number, opening->group);
	if (fd < 0)
		return fd;
	set->format = attr->read_format;
	set->position = alone ? 0 : opening->count;
	opening->events[opening->count].set = set;
	opening->events[opening->count].fd = fd;
	opening->events[opening->count++].enable = alone && !steered && !on_exec;
	return ring ? gator_perf_ring_attach(ring, fd) : 0;
}

static int open_sampler(struct opening *opening)
{
	const struct gator_perf_capture *capture = opening->capture;
	struct gator_perf_cpu *cpu = opening->cpu;
	struct perf_event_attr attr = sampler_attr(capture, cpu);
	int result;

	/* Were the group multiplexed, the samples would pause with it. */
	attr.pinned = cpu->carried || cpu->trigger;
	if (capture->frugal)
		add_tracking(&attr);
	result = open_one(opening, &cpu->sets[GATOR_PERF_SAMPLER],
			  cpu->trigger ? cpu->trigger->name : "the timer", &attr,
			  &opening->cpu->ring);
	if (!result && cpu->carried)
		opening->group = opening->events[0].fd;
	return result;
}

static int open_counters(struct opening *opening)
{
	struct gator_perf_cpu *cpu = opening->cpu;
	int result = 0;

	for (uint32_t i = cpu->trigger ? 1 : 0; !result && i < cpu->count; i++) {
		const struct gator_perf_counter *counter = cpu->tallies[i].counter;
		struct perf_event_attr attr = counter_attr(opening->capture, counter, cpu->number);

		if (counter->kind != GATOR_PERF_SWITCHES)
			result =
				open_one(opening, &cpu->tallies[i].set, counter->name, &attr, NULL);
	}
	return result;
}

/* Opens one of the timers that run beside the sampler. */
static int open_timer(struct opening *opening, enum gator_perf_role role)
{
	const struct gator_perf_capture *capture = opening->capture;
	struct gator_perf_cpu *cpu = opening->cpu;
	struct perf_event_attr attr = sampler_attr(capture, cpu);

	attr.sample_stack_user = capture->stack_bytes;
	if (role == GATOR_PERF_FINE) {
		attr.sample_period /= capture->fine_factor;
		/* Each copy takes its whole room in the ring, though most of these are dropped. */
		if (attr.sample_stack_user > FINE_STACK_BYTES)
			attr.sample_stack_user = FINE_STACK_BYTES;
	}
	return open_one(opening, &cpu->sets[role], "the timer", &attr,
			capture->copier ? &cpu->copies : &cpu->ring);
}

static int open_switcher(struct opening *opening)
{
	struct perf_event_attr attr =
		gator_perf_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES);
	struct gator_perf_cpu *cpu = opening->cpu;
	uint32_t members = opening->count + 1;

	attr.sample_period = 1;
	add_reading(opening->capture, cpu, &attr);
	/* The header, the thread, the time and the number of members, then their values. */
	cpu->switcher_size = 8 * (4 + members * (1 + opening->capture->count_lost));
	return open_one(opening, &cpu->sets[GATOR_PERF_SWITCHER], "context switches", &attr,
			&opening->cpu->ring);
}

static int open_tracker(struct opening *opening)
{
	struct perf_event_attr attr = gator_perf_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

	attr.exclude_kernel = 1;
	attr.read_format = GATOR_PERF_FORMAT_TIMES;
	if (opening->capture->machine->counts_lost)
		attr.read_format |= GATOR_PERF_FORMAT_LOST;
	add_tracking(&attr);
	return open_one(opening, &opening->cpu->sets[GATOR_PERF_TRACKER], "thread tracking", &attr,
			&opening->cpu->ring);
}

static int open_bell(struct opening *opening)
{
	struct perf_event_attr attr = gator_perf_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	struct gator_perf_cpu *cpu = opening->cpu;

	attr.exclude_kernel = 1;
	attr.task = 1;
	return open_one(opening, &cpu->sets[GATOR_PERF_BELL], "thread tracking", &attr, &cpu->bell);
}

int gator_perf_open_events(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
			   pid_t tid, struct gator_error *error)
{
	struct opening opening = { .capture = capture, .cpu = cpu, .tid = tid, .group = -1 };
	int result = open_sampler(&opening);

	if (!result)
		result = open_counters(&opening);
	if (!result && capture->fine_factor)
		result = open_timer(&opening, GATOR_PERF_FINE);
	if (!result && capture->copier)
		result = open_timer(&opening, GATOR_PERF_COPIER);
	if (!result && cpu->carried && capture->carry == GATOR_PERF_CARRY_CPU &&
	    capture->machine->kernel)
		result = open_switcher(&opening);
	opening.group = -1;
	if (!result && capture->fine_factor)
		result = open_bell(&opening);
	if (!result && !capture->frugal)
		result = open_tracker(&opening);

	cpu->start_time = gator_now();
	/* The tracker first, so that no sample comes before its names and mappings. */
	for (size_t i = opening.count; i-- > 0;) {
		int fd = opening.events[i].fd;

		if (result) {
			close(fd);
			continue;
		}
		/* open_one() has reserved the room. */
		gator_buffer_append(&opening.events[i].set->fds, &fd, sizeof(fd));
		if (opening.events[i].enable)
			ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	}
	if (result)
		return gator_fail(error, result, "cannot open %s on CPU %u: %s", opening.what,
				  cpu->number, strerror(-result));
	cpu->open = true;
	return 0;
}

void gator_perf_set_enable(const struct gator_perf_set *set, bool enable)
{
	for (size_t i = 0; i < gator_perf_ints(&set->fds); i++)
		ioctl(gator_perf_int_at(&set->fds, i),
		      enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

int gator_perf_set_read(const struct gator_perf_set *set, struct gator_perf_reading *sum)
{
	struct gator_perf_reading total = { 0 };

	for (size_t i = 0; i < gator_perf_ints(&set->fds); i++) {
		struct gator_perf_reading reading;
		int result = gator_perf_read(gator_perf_int_at(&set->fds, i), set->format,
					     set->position, &reading);

		if (result)
			return result;
		total.value += reading.value;
		total.enabled += reading.enabled;
		total.running += reading.running;
		total.lost += reading.lost;
	}
	*sum = total;
	return 0;
}

void gator_perf_disable_events(struct gator_perf_cpu *cpu)
{
	for (int role = 0; role < GATOR_PERF_ROLES; role++)
		gator_perf_set_enable(&cpu->sets[role], false);
	for (uint32_t i = cpu->carried; i < cpu->count; i++)
		gator_perf_set_enable(&cpu->tallies[i].set, false);
}

static void close_set(struct gator_perf_set *set)
{
	for (size_t i = 0; i < gator_perf_ints(&set->fds); i++)
		close(gator_perf_int_at(&set->fds, i));
	gator_buffer_clear(&set->fds);
}

void gator_perf_close_events(struct gator_perf_cpu *cpu)
{
	/* Members before their leader, which would otherwise set them running alone. */
	for (uint32_t i = 0; i < cpu->count; i++)
		close_set(&cpu->tallies[i].set);
	for (int role = GATOR_PERF_ROLES - 1; role >= 0; role--)
		close_set(&cpu->sets[role]);
	cpu->open = false;
}
