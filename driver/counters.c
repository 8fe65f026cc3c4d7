// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/counters.h"

#include <linux/cpufreq.h>
#include <linux/perf_event.h>

#include "driver/fs/gatorfs.h"
#include "driver/notices.h"
#include "driver/probes.h"
#include "driver/system.h"
#include "protocol/gatorfs.h"
#include "protocol/record.h"

struct counter {
	struct list_head link;
	struct gator_choice choice;
	s64 key;
};

/* Guards the list and the settings. It is taken inside the CPU hotplug lock. */
static DEFINE_MUTEX(lock);
static LIST_HEAD(counters);
static u32 next_key = GATOR_KEY_TAKEN;
static struct gatorfs_node *events;

static int set_switch(s64 *value, s64 wanted)
{
	if (wanted != 0 && wanted != 1)
		return -EINVAL;
	mutex_lock(&lock);
	*value = wanted;
	mutex_unlock(&lock);
	return 0;
}

static int set_period(s64 *value, s64 wanted)
{
	if (wanted < 0 || wanted > U32_MAX)
		return -EINVAL;
	mutex_lock(&lock);
	*value = wanted;
	mutex_unlock(&lock);
	return 0;
}

static bool has_event(const struct gator_choice *choice, s64 event)
{
	if (choice->kind == GATOR_KIND_TRACEPOINT)
		return event > 0 && event <= U16_MAX;
	if (choice->kind == GATOR_KIND_SLOT)
		return gator_cluster_has_event(choice->cluster, event);
	/* Hosts that do not know a core give its cycle counter the ARMv7 number. */
	return event == gator_core_cycle_event(choice->cluster->type->family) || event == 0xff;
}

static int set_event(s64 *value, s64 wanted)
{
	struct gator_choice *choice = container_of(value, struct gator_choice, event);
	bool known = wanted == -1 || has_event(choice, wanted);

	mutex_lock(&lock);
	/* Otherwise the old event would be counted under the name of the new one. */
	if (known)
		*value = wanted;
	else
		choice->enabled = 0;
	mutex_unlock(&lock);
	return known ? 0 : -EINVAL;
}

static int add_files(struct gator_choice *choice, s64 *key)
{
	const struct gator_cluster *cluster = choice->cluster;
	bool on_pmu = choice->kind == GATOR_KIND_CYCLES || choice->kind == GATOR_KIND_SLOT;
	struct gatorfs_node *folder = gatorfs_add_folder(events, "%s", choice->name);
	int result = gatorfs_add_number(folder, "key", key, NULL);

	if (!result)
		result = gatorfs_add_number(folder, "enabled", &choice->enabled, set_switch);
	if (!result && (on_pmu || choice->kind == GATOR_KIND_TRACEPOINT))
		result = gatorfs_add_number(folder, "event", &choice->event, set_event);
	if (!result && on_pmu && cluster->interrupts)
		result = gatorfs_add_number(folder, "count", &choice->period, set_period);
	if (!result && choice->kind == GATOR_KIND_CYCLES && cluster->has_registers)
		result = gatorfs_add_number(folder, "divide", &choice->divide, set_switch);
	return result;
}

/* Does nothing once *result holds an error. Keys are the odd numbers, in order of addition. */
__printf(5, 6) static void add(int *result, enum gator_kind kind,
			       const struct gator_cluster *cluster, s64 event, const char *format,
			       ...)
{
	struct counter *counter = *result ? NULL : kzalloc(sizeof(*counter), GFP_KERNEL);
	va_list arguments;

	if (!counter) {
		*result = *result ? *result : -ENOMEM;
		return;
	}
	va_start(arguments, format);
	vsnprintf(counter->choice.name, sizeof(counter->choice.name), format, arguments);
	va_end(arguments);
	counter->choice.kind = kind;
	counter->choice.cluster = cluster;
	counter->choice.event = event;
	counter->choice.enabled = kind == GATOR_KIND_ACCOUNT;

	mutex_lock(&lock);
	counter->key = counter->choice.key = next_key;
	next_key += 2;
	list_add_tail(&counter->link, &counters);
	mutex_unlock(&lock);
	*result = add_files(&counter->choice, &counter->key);
}

int gator_counters_add_cluster(const struct gator_cluster *cluster)
{
	const char *prefix = cluster->type->prefix;
	int result = 0;

	if (cluster->cycles_work)
		add(&result, GATOR_KIND_CYCLES, cluster,
		    gator_core_cycle_event(cluster->type->family), "%s_ccnt", prefix);
	for (u32 slot = 0; cluster->slots_work && slot < cluster->slots; slot++)
		add(&result, GATOR_KIND_SLOT, cluster, -1, "%s_cnt%u", prefix, slot);
	add(&result, GATOR_KIND_IRQ, cluster, -1, "%s_irq", prefix);
	add(&result, GATOR_KIND_SOFTIRQ, cluster, -1, "%s_softirq", prefix);
	if (gator_probe_exists("sched_switch")) {
		add(&result, GATOR_KIND_SWITCH, cluster, -1, "%s_switch", prefix);
		add(&result, GATOR_KIND_DERIVED, cluster, -1, "%s_user", prefix);
		add(&result, GATOR_KIND_DERIVED, cluster, -1, "%s_system", prefix);
	}
	if (cpufreq_quick_get(raw_smp_processor_id()))
		add(&result, GATOR_KIND_FREQUENCY, cluster, -1, "%s_freq", prefix);
	return result;
}

int gator_counters_add(enum gator_kind kind, const char *name)
{
	int result = 0;

	add(&result, kind, NULL, -1, "%s", name);
	return result;
}

static void add_perf_counters(int *result)
{
	if (!IS_ENABLED(CONFIG_PERF_EVENTS)) {
		gator_notice("software counters: the kernel lacks CONFIG_PERF_EVENTS");
		return;
	}
	add(result, GATOR_KIND_SOFTWARE, NULL, PERF_COUNT_SW_PAGE_FAULTS, "Linux_page_faults");
	add(result, GATOR_KIND_SOFTWARE, NULL, PERF_COUNT_SW_PAGE_FAULTS_MAJ,
	    "Linux_page_faults_major");
	add(result, GATOR_KIND_SOFTWARE, NULL, PERF_COUNT_SW_CPU_MIGRATIONS, "Linux_migrations");
	for (u32 slot = 0; IS_ENABLED(CONFIG_EVENT_TRACING) && slot < GATOR_TRACEPOINT_SLOTS;
	     slot++)
		add(result, GATOR_KIND_TRACEPOINT, NULL, -1, "Linux_tracepoint_cnt%u", slot);
}

int gator_counters_init(void)
{
	const char *name;
	int result = 0;

	events = gatorfs_add_folder(gatorfs_root(), "events");
	/* These come first: their keys are fixed. */
	for (u32 i = 0; i < GATOR_ACCOUNTS; i++)
		add(&result, GATOR_KIND_ACCOUNT, NULL, -1, "%s", gator_account_names[i]);
	for (u32 i = 0; (name = gator_system_name(i)); i++)
		add(&result, GATOR_KIND_SYSTEM, NULL, i, "%s", name);
	if (gator_probe_exists("sched_switch")) {
		add(&result, GATOR_KIND_DERIVED, NULL, -1, "Linux_cpu_wait_contention");
		add(&result, GATOR_KIND_DERIVED, NULL, -1, "Linux_cpu_wait_io");
	}
	if (gator_probe_exists("cpu_idle"))
		add(&result, GATOR_KIND_IDLE, NULL, -1, "Linux_power_cpu_idle");
	add_perf_counters(&result);
	return result;
}

void gator_counters_uninit(void)
{
	struct counter *counter, *next;

	list_for_each_entry_safe(counter, next, &counters, link)
		kfree(counter);
}

int gator_counters_snapshot(struct gator_choice **choices)
{
	struct counter *counter;
	int count = 0;

	mutex_lock(&lock);
	*choices = kcalloc(next_key / 2, sizeof(**choices), GFP_KERNEL);
	list_for_each_entry(counter, &counters, link) {
		const struct gator_choice *choice = &counter->choice;
		bool is_slot =
			choice->kind == GATOR_KIND_SLOT || choice->kind == GATOR_KIND_TRACEPOINT;

		if (!*choices || !choice->enabled)
			continue;
		if (is_slot && choice->event < 0)
			pr_notice("%s is enabled but has no event, and is left out\n",
				  choice->name);
		else
			(*choices)[count++] = *choice;
	}
	mutex_unlock(&lock);
	return *choices ? count : -ENOMEM;
}
