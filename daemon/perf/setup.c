// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/perf/setup.h"

#include <stdio.h>
#include <strings.h>

#include "daemon/perf/findings.h"
#include "daemon/perf/pmu.h"

/* The timer's rate where it has to stand in for an overflow interrupt and none was given. */
#define STAND_IN_RATE 1000

static const struct {
	const char *name;
	uint32_t event;
	enum gator_perf_kind kind;
} software[] = {
	{ GATOR_PAGE_FAULTS, PERF_COUNT_SW_PAGE_FAULTS, GATOR_PERF_SOFTWARE },
	{ GATOR_PAGE_FAULTS_MAJOR, PERF_COUNT_SW_PAGE_FAULTS_MAJ, GATOR_PERF_SOFTWARE },
	{ GATOR_MIGRATIONS, PERF_COUNT_SW_CPU_MIGRATIONS, GATOR_PERF_KERNEL },
};

static void describe_cluster(const struct gator_perf_machine *machine,
			     const struct gator_perf_cluster *cluster,
			     struct gator_inventory *inventory)
{
	struct gator_cluster *listed = NULL;
	struct gator_finding finding;

	for (uint32_t cpu = 0; cpu < GATOR_CPUS_MAX; cpu++)
		if (CPU_ISSET(cpu, &cluster->cpus))
			listed = gator_inventory_add_cpu(inventory, cluster->type, cpu);
	if (!listed || machine->refusal)
		return;
	gator_inventory_add(inventory, "%s_switch", listed->prefix);

	finding = gator_perf_find_pmu(machine, cluster);
	gator_finding_warn(&finding, inventory);
	if (cluster->state == GATOR_PERF_PMU_WORKS) {
		struct gator_finding interrupt =
			gator_perf_find_interrupt(cluster, cluster->interrupt);

		gator_finding_warn(&interrupt, inventory);
		gator_inventory_add_pmu(inventory, listed, cluster->cycles, cluster->slots);
		listed->events_known = cluster->implemented.events_known;
		memcpy(listed->events, cluster->implemented.events, sizeof(listed->events));
	}
	if (!cluster->cycles)
		gator_inventory_add_absent_pmu(inventory, listed, finding.cause);
}

void gator_perf_describe(const struct gator_perf_machine *machine,
			 struct gator_inventory *inventory)
{
	struct gator_finding finding = gator_perf_find_sampling(machine);

	for (size_t i = 0; i < machine->cluster_count; i++)
		describe_cluster(machine, &machine->clusters[i], inventory);
	gator_finding_warn(&finding, inventory);
	if (machine->refusal)
		return;

	finding = gator_perf_find_kernel(machine);
	gator_finding_warn(&finding, inventory);
	for (size_t i = 0; i < ARRAY_SIZE(software); i++) {
		if (software[i].kind == GATOR_PERF_KERNEL && !machine->kernel)
			gator_inventory_add_absent(inventory, software[i].name, finding.cause);
		else
			gator_inventory_add(inventory, "%s", software[i].name);
	}

	finding = gator_perf_find_tracepoints(machine);
	if (finding.verdict == GATOR_VERDICT_MISSING)
		gator_inventory_add_absent(inventory, GATOR_TRACEPOINT_SET, finding.cause);
	else
		for (int slot = 0; slot < GATOR_TRACEPOINT_SLOTS; slot++)
			gator_inventory_add(inventory, GATOR_TRACEPOINT_SET "%d", slot);
}

static bool recognise_in_cluster(const struct gator_perf_machine *machine,
				 const struct gator_counter *wanted,
				 struct gator_perf_counter *counter)
{
	const struct gator_perf_cluster *cluster = counter->cluster;
	size_t length = strlen(cluster->type->prefix);
	const char *suffix = wanted->name + length;
	int slot = gator_slot_number(wanted->name);

	if (strncasecmp(wanted->name, cluster->type->prefix, length) != 0)
		return false;
	if (!strcasecmp(suffix, "_switch")) {
		/* The event costs something at each switch, but its total survives a loss. */
		bool by_event = machine->kernel && !wanted->optional;

		counter->kind = by_event ? GATOR_PERF_KERNEL : GATOR_PERF_SWITCHES;
		counter->event = PERF_COUNT_SW_CONTEXT_SWITCHES;
		return true;
	}
	counter->kind = GATOR_PERF_HARDWARE;
	if (!strcasecmp(suffix, "_ccnt")) {
		counter->event = GATOR_PERF_CYCLES;
		return cluster->cycles;
	}
	return !strncasecmp(suffix, "_cnt", 4) && slot >= 0 && (uint32_t)slot < cluster->slots &&
	       wanted->event != GATOR_NO_EVENT;
}

/* Whether @wanted is ours and can count. If so, @counter says how. */
static bool recognise(const struct gator_perf_machine *machine, const struct gator_counter *wanted,
		      struct gator_perf_counter *counter)
{
	*counter = (struct gator_perf_counter){
		.type = PERF_TYPE_SOFTWARE,
		.event = wanted->event,
		.optional = wanted->optional,
	};
	memcpy(counter->name, wanted->name, sizeof(counter->name));

	for (size_t i = 0; i < ARRAY_SIZE(software); i++) {
		if (strcasecmp(wanted->name, software[i].name) != 0)
			continue;
		counter->kind = software[i].kind;
		counter->event = software[i].event;
		return counter->kind != GATOR_PERF_KERNEL || machine->kernel;
	}
	if (!strncasecmp(wanted->name, GATOR_TRACEPOINT_SET, strlen(GATOR_TRACEPOINT_SET))) {
		counter->kind = GATOR_PERF_KERNEL;
		counter->type = PERF_TYPE_TRACEPOINT;
		return machine->kernel && machine->tracepoints && wanted->event != GATOR_NO_EVENT;
	}
	for (size_t i = 0; i < machine->cluster_count; i++) {
		counter->cluster = &machine->clusters[i];
		if (recognise_in_cluster(machine, wanted, counter))
			return true;
	}
	return false;
}

static int check_event(const struct gator_perf_machine *machine,
		       const struct gator_perf_counter *counter, struct gator_plan *plan)
{
	const struct gator_perf_cluster *cluster = counter->cluster;
	struct perf_event_attr attr;
	int result;

	if (counter->kind != GATOR_PERF_HARDWARE)
		return 0;
	attr = gator_perf_pmu_attr(machine, cluster, cluster->test_cpu, counter->event);
	result = gator_perf_try(&attr, 0, cluster->test_cpu);
	if (!result && plan->exclude_kernel && !gator_perf_can_filter(&attr, cluster->test_cpu))
		snprintf(plan->notice, sizeof(plan->notice),
			 "%s: the PMU cannot leave the kernel out, so its counts include it",
			 cluster->type->name);
	return result;
}

static int claim_counters(struct gator_perf_setup *setup, const struct gator_perf_machine *machine,
			  struct gator_plan *plan, struct gator_error *error)
{
	for (size_t i = 0; i < plan->selection->count; i++) {
		struct gator_counter *wanted = &plan->selection->counters[i];
		struct gator_perf_counter *counter = &setup->counters[setup->count];
		int result;

		if (!recognise(machine, wanted, counter))
			continue;
		result = check_event(machine, counter, plan);
		if (result && wanted->optional)
			continue;
		if (result)
			return gator_fail(error, result, "%s: the kernel refuses event 0x%llx: %s",
					  wanted->name, (unsigned long long)wanted->event,
					  strerror(-result));
		if (!wanted->key) {
			wanted->key = plan->next_key;
			plan->next_key += 2;
		}
		counter->key = wanted->key;
		counter->period = wanted->count;
		setup->count++;
	}
	return 0;
}

static int check_trigger(const struct gator_perf_counter *counter,
			 const struct gator_perf_counter *earlier, const struct gator_plan *plan,
			 struct gator_error *error)
{
	if (earlier &&
	    (!earlier->cluster || !counter->cluster || earlier->cluster == counter->cluster))
		return gator_fail(error, -EINVAL,
				  "%s and %s both have a period, but only one counter can take "
				  "the samples",
				  earlier->name, counter->name);
	if (counter->period > UINT32_MAX)
		return gator_fail(error, -ERANGE, "%s: the period is at most %u", counter->name,
				  UINT32_MAX);
	if (counter->kind == GATOR_PERF_SWITCHES ||
	    (counter->kind == GATOR_PERF_KERNEL && plan->exclude_kernel))
		return gator_fail(error, -EINVAL,
				  "%s fires in the kernel, which this capture cannot sample, so it "
				  "cannot have a period",
				  counter->name);
	return 0;
}

static void use_timer_instead(struct gator_perf_setup *setup,
			      const struct gator_perf_machine *machine,
			      const struct gator_perf_cluster *cluster, struct gator_plan *plan)
{
	bool carried = plan->system_wide || machine->inherited_read;

	for (size_t i = 0; i < setup->count; i++) {
		setup->counters[i].period = 0;
		gator_selection_find_key(plan->selection, setup->counters[i].key)->count = 0;
	}
	if (!plan->rate)
		plan->rate = STAND_IN_RATE;
	snprintf(plan->notice, sizeof(plan->notice),
		 "%s: the PMU has no overflow interrupt, so the timer takes the samples%s",
		 cluster->type->name,
		 carried ? ", and they carry the counter" :
			   "; on this kernel they carry the counter only in a system-wide capture");
}

static int settle_trigger(struct gator_perf_setup *setup, const struct gator_perf_machine *machine,
			  struct gator_plan *plan, struct gator_error *error)
{
	const struct gator_perf_counter *trigger = NULL;

	for (size_t i = 0; i < setup->count; i++) {
		const struct gator_perf_counter *counter = &setup->counters[i];
		int result;

		if (!counter->period)
			continue;
		result = check_trigger(counter, trigger, plan, error);
		if (result)
			return result;
		if (counter->kind == GATOR_PERF_HARDWARE &&
		    !gator_perf_overflow_works(machine, counter->cluster)) {
			use_timer_instead(setup, machine, counter->cluster, plan);
			return 0;
		}
		trigger = counter;
	}
	if (trigger)
		plan->rate = 0;
	return 0;
}

/* Adds a counter in which the source tells of itself, and gives its key. */
static int add_own(struct gator_plan *plan, const char *name, uint32_t *key,
		   struct gator_error *error)
{
	struct gator_counter *own =
		gator_selection_find(plan->selection, name) ?:
			gator_selection_add(plan->selection, name, GATOR_NO_EVENT);

	if (!own)
		return gator_fail(error, -ENOMEM, "too many counters");
	own->optional = true;
	if (!own->key) {
		own->key = plan->next_key;
		plan->next_key += 2;
	}
	*key = own->key;
	return 0;
}

static bool uses_pmu(const struct gator_perf_setup *setup)
{
	for (size_t i = 0; i < setup->count; i++)
		if (setup->counters[i].kind == GATOR_PERF_HARDWARE)
			return true;
	return false;
}

static void limit_rate(struct gator_plan *plan)
{
	uint32_t most = gator_perf_max_rate();

	if (plan->rate <= most)
		return;
	snprintf(plan->notice, sizeof(plan->notice),
		 "this kernel takes at most %u samples a second, not %u; see `gator doctor`", most,
		 plan->rate);
	plan->rate = most;
}

int gator_perf_prepare(struct gator_perf_setup *setup, const struct gator_perf_machine *machine,
		       struct gator_plan *plan, struct gator_error *error)
{
	struct gator_finding finding = gator_perf_find_sampling(machine);
	int result;

	if (!machine->refusal && plan->system_wide)
		finding = gator_perf_find_system_wide(machine);
	if (finding.verdict != GATOR_VERDICT_OK)
		return gator_finding_fail(&finding, -EACCES, error);
	plan->exclude_kernel |= !machine->kernel;

	gator_perf_setup_clear(setup);
	setup->counters = calloc(plan->selection->count + 1, sizeof(*setup->counters));
	if (!setup->counters)
		return gator_fail(error, -ENOMEM, "out of memory");
	result = claim_counters(setup, machine, plan, error);
	if (!result)
		result = settle_trigger(setup, machine, plan, error);
	if (!result && uses_pmu(setup))
		result = add_own(plan, GATOR_MULTIPLEXED, &setup->multiplexed_key, error);
	if (!result && plan->unwind == GATOR_UNWIND_TABLES && plan->rate)
		result = add_own(plan, GATOR_LOST_STACKS, &setup->lost_stacks_key, error);
	limit_rate(plan);
	return result;
}

void gator_perf_setup_clear(struct gator_perf_setup *setup)
{
	free(setup->counters);
	*setup = (struct gator_perf_setup){ 0 };
}
