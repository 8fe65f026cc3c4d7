// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The perf source on this machine's kernel, watching children of the test. */
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/perf/perf.h"
#include "tests/unit/suite.h"

#define NOBODY 65534
#define FAULTS 3000

struct cpu_state {
	uint64_t time;
	uint64_t samples;
	uint32_t running;
	bool started, stopped;
	uint64_t totals[16]; /* by key */
};

/* Checks what every capture must obey, and sums up the rest. */
struct witness {
	struct gator_sink sink;
	struct cpu_state cpus[GATOR_CPUS_MAX];
	struct gator_source *source;
	struct gator_selection selection;
	struct gator_plan plan;
	pid_t child;
	int gate;
	uint64_t samples, strays, gaps, names, mappings, on_cpu, weight;
};

static void see_totals(struct witness *witness, struct cpu_state *cpu,
		       const struct gator_totals *totals)
{
	for (int i = 0; i < totals->count; i++) {
		const struct gator_value *value = &totals->values[i];

		ck_assert_uint_lt(value->key, ARRAY_SIZE(cpu->totals));
		ck_assert_uint_ge(value->value, cpu->totals[value->key]);
		cpu->totals[value->key] = value->value;
	}
	ck_assert_uint_eq(cpu->samples + cpu->totals[GATOR_KEY_LOST] +
				  cpu->totals[GATOR_KEY_MISSED],
			  cpu->totals[GATOR_KEY_TAKEN]);
	cpu->stopped = totals->flags & GATOR_TOTALS_STOP;
	if (totals->flags & GATOR_TOTALS_GAP) {
		witness->gaps++;
		cpu->running = totals->head.tid;
	}
}

static void see_on_cpu(struct witness *witness, struct cpu_state *cpu,
		       const struct gator_record *record)
{
	const struct gator_totals *totals = (const void *)record;
	const struct gator_sample *sample = (const void *)record;

	cpu->started |= record->type == GATOR_RECORD_TOTALS && totals->flags & GATOR_TOTALS_START;
	ck_assert(cpu->started && !cpu->stopped);
	ck_assert_uint_ge(record->time, cpu->time);
	if (cpu->running)
		witness->on_cpu += record->time - cpu->time;
	cpu->time = record->time;

	if (record->type == GATOR_RECORD_TOTALS)
		see_totals(witness, cpu, totals);
	if (record->type == GATOR_RECORD_SWITCH)
		cpu->running = record->tid;
	if (record->type == GATOR_RECORD_SAMPLE) {
		ck_assert_uint_ne(sample->pid, getpid());
		ck_assert_uint_le(sample->user, witness->plan.depth + 1);
		cpu->samples++;
		witness->samples++;
		witness->weight += sample->weight;
		witness->strays += record->tid != cpu->running;
	}
}

static int push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct witness *witness = container_of(sink, struct witness, sink);
	const struct gator_record *record;

	gator_for_each_record(record, records, size) {
		ck_assert(gator_record_valid(record,
					     (const char *)records + size - (const char *)record));
		witness->names += record->type == GATOR_RECORD_THREAD;
		witness->mappings += record->type == GATOR_RECORD_MAPPING;
		if (stream >= GATOR_STREAM_CPU0)
			see_on_cpu(witness, &witness->cpus[stream - GATOR_STREAM_CPU0], record);
	}
	return 0;
}

static uint64_t total(const struct witness *witness, uint32_t key)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < GATOR_CPUS_MAX; i++)
		sum += witness->cpus[i].totals[key];
	return sum;
}

static void spin(long milliseconds)
{
	struct timespec used;

	do {
		for (volatile int i = 0; i < 100000; i++)
			continue;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	} while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < milliseconds);
}

/* Starts a child that runs @before, and then @work once the capture has started. */
static struct witness *watch(void (*before)(void), void (*work)(void), uint32_t rate)
{
	struct witness *witness = calloc(1, sizeof(*witness));
	int gate[2], ready[2];
	char byte;

	if (!geteuid())
		ck_assert(!setgid(NOBODY) && !setuid(NOBODY) && !prctl(PR_SET_DUMPABLE, 1));
	ck_assert(!pipe(gate) && !pipe(ready));
	witness->child = fork();
	if (!witness->child) {
		close(gate[1]);
		if (before)
			before();
		if (write(ready[1], "", 1) == 1 && read(gate[0], &byte, 1) == 1)
			work();
		_exit(0);
	}
	ck_assert_int_eq(read(ready[0], &byte, 1), 1);
	witness->gate = gate[1];
	witness->sink.push = push;
	witness->plan = (struct gator_plan){
		.rate = rate,
		.depth = 16,
		.pids = &witness->child,
		.pid_count = 1,
		.selection = &witness->selection,
		.next_key = GATOR_KEY_DAEMON,
	};
	return witness;
}

static int start(struct witness *witness, struct gator_error *error)
{
	int result = gator_perf_source_new(NULL, &witness->source, error);

	if (!result)
		result = witness->source->ops->prepare(witness->source, &witness->plan, error);
	return result ? result :
			witness->source->ops->start(witness->source, &witness->plan, error);
}

static void drain(struct witness *witness)
{
	uint64_t horizon = gator_now();
	struct gator_error error;

	ck_assert(!witness->source->ops->drain(witness->source, &witness->sink, &horizon, &error));
}

/* Runs the capture to the child's end. A @negligent reader leaves the rings until then. */
static void record(struct witness *witness, bool negligent)
{
	struct gator_error error;

	ck_assert_msg(!start(witness, &error), "%s", error.text);
	drain(witness);
	ck_assert_int_eq(write(witness->gate, "", 1), 1);
	while (!waitpid(witness->child, NULL, negligent ? 0 : WNOHANG)) {
		poll(&(struct pollfd){ .fd = witness->source->fd, .events = POLLIN }, 1, 20);
		drain(witness);
	}
	witness->source->ops->stop(witness->source);
	drain(witness);
	witness->source->ops->release(witness->source);
	for (size_t i = 0; i < GATOR_CPUS_MAX; i++)
		ck_assert(witness->cpus[i].started == witness->cpus[i].stopped);
}

static void finish(struct witness *witness)
{
	close(witness->gate);
	witness->source->ops->destroy(witness->source);
	gator_selection_clear(&witness->selection);
	free(witness);
}

static void spin_300(void)
{
	spin(300);
}

/* The fine timer comes on, and goes off again before the end. */
static void fork_and_spin(void)
{
	for (int i = 0; i < 3; i++)
		if (!fork())
			_exit(0);
	spin(800);
}

START_TEST(samples_keep_pace_with_the_time_on_a_cpu)
{
	struct witness *witness = watch(NULL, _i ? fork_and_spin : spin_300, _i ? 1000 : 10000);

	record(witness, false);
	ck_assert_uint_ge(witness->on_cpu, (_i ? 780 : 280) * GATOR_NS_PER_MS);
	ck_assert_double_eq_tol((double)witness->samples,
				(double)witness->on_cpu * witness->plan.rate / 1e9,
				(double)witness->samples / 5);
	ck_assert_uint_eq(witness->strays, 0);
	ck_assert_uint_gt(witness->mappings, 0);
	finish(witness);
}
END_TEST

START_TEST(a_loss_at_the_very_end_is_counted)
{
	struct witness *witness = watch(NULL, _i ? fork_and_spin : spin_300, _i ? 1000 : 10000);

	witness->plan.ring_pages = 1;
	record(witness, true);
	ck_assert_uint_gt(witness->gaps, 0);
	ck_assert_uint_gt(total(witness, GATOR_KEY_LOST), 0);
	ck_assert_double_eq_tol((double)total(witness, GATOR_KEY_TAKEN), _i ? 800 : 3000,
				_i ? 160 : 600);
	finish(witness);
}
END_TEST

static void *touch_pages(void *unused)
{
	size_t page = getpagesize();
	volatile char *memory = mmap(NULL, FAULTS / 10 * page, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise((void *)memory, FAULTS / 10 * page, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < FAULTS / 10; i++)
		memory[i * page] = 1;
	spin(10);
	return unused;
}

static void fault_in_threads(void)
{
	for (int i = 0; i < 10; i++) {
		pthread_t thread;

		pthread_create(&thread, NULL, touch_pages, NULL);
		pthread_join(thread, NULL);
	}
}

/* With the timer, without samples, and with the faults taking the samples. */
START_TEST(totals_include_threads_that_have_gone)
{
	struct witness *witness = watch(NULL, fault_in_threads, _i == 1 ? 0 : 1000);

	gator_selection_add(&witness->selection, GATOR_PAGE_FAULTS, GATOR_NO_EVENT)->count =
		_i == 2 ? 10 : 0;
	record(witness, false);
	ck_assert_uint_ge(total(witness, GATOR_KEY_DAEMON), FAULTS);
	ck_assert_uint_le(total(witness, GATOR_KEY_DAEMON), FAULTS * 3 / 2);
	ck_assert(_i == 1 ? !witness->samples : witness->samples > 50);
	if (_i == 2) {
		ck_assert_uint_eq(witness->plan.rate, 0);
		ck_assert_uint_ge(witness->weight, FAULTS * 9 / 10);
		ck_assert_uint_le(witness->weight, total(witness, GATOR_KEY_DAEMON));
	}
	finish(witness);
}
END_TEST

#define CROWD 300

static void *sleep_on(void *unused)
{
	pause();
	return unused;
}

static void make_crowd(void)
{
	pthread_t thread;

	for (int i = 0; i < CROWD; i++)
		pthread_create(&thread, NULL, sleep_on, NULL);
}

static void limit_descriptors(rlim_t each)
{
	rlim_t most = (CROWD * each + 2) * sysconf(_SC_NPROCESSORS_CONF) + 64;

	ck_assert(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 64, most }));
}

START_TEST(one_descriptor_for_each_thread_and_cpu_is_enough)
{
	struct witness *witness = watch(make_crowd, spin_300, 1000);

	limit_descriptors(1);
	record(witness, false);
	ck_assert_uint_ge(witness->names, CROWD + 1);
	ck_assert_uint_gt(witness->samples, 100);
	ck_assert_uint_eq(witness->strays, 0);
	finish(witness);
}
END_TEST

START_TEST(too_few_descriptors_are_named)
{
	struct witness *witness = watch(make_crowd, spin_300, 1000);
	struct gator_error error;

	limit_descriptors(0);
	ck_assert_int_eq(start(witness, &error), -EMFILE);
	ck_assert_ptr_nonnull(strstr(error.text, "ulimit -Hn"));
	finish(witness);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("perf source");
	TCase *cases = tcase_create("perf source");

	tcase_set_timeout(cases, 60);
	tcase_add_loop_test(cases, samples_keep_pace_with_the_time_on_a_cpu, 0, 2);
	tcase_add_loop_test(cases, a_loss_at_the_very_end_is_counted, 0, 2);
	tcase_add_loop_test(cases, totals_include_threads_that_have_gone, 0, 3);
	tcase_add_test(cases, one_descriptor_for_each_thread_and_cpu_is_enough);
	tcase_add_test(cases, too_few_descriptors_are_named);
	suite_add_tcase(suite, cases);
	return suite;
}
