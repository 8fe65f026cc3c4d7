// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/system.h"

#include <linux/cpufreq.h>
#include <linux/netdevice.h>
#include <linux/swap.h>

#include "driver/backlog.h"
#include "driver/clusters.h"
#include "driver/cpu.h"
#include "driver/probes.h"

#define POLL_JIFFIES (HZ / 10)

enum quantity {
	/* Levels. */
	MEMORY_FREE,
	MEMORY_USED,
	MEMORY_BUFFERS,
	MEMORY_CACHED,
	MEMORY_SLAB,
	/* Running totals. */
	NET_RECEIVED,
	NET_SENT,
	BLOCK_READ,
	BLOCK_WRITTEN,
	QUANTITIES,
};

static const char *const names[QUANTITIES] = {
	[MEMORY_FREE] = "Linux_meminfo_memfree",
	[MEMORY_USED] = "Linux_meminfo_memused",
	[MEMORY_BUFFERS] = "Linux_meminfo_bufferram",
	[MEMORY_CACHED] = "Linux_meminfo_cached",
	[MEMORY_SLAB] = "Linux_meminfo_slab",
	[NET_RECEIVED] = "Linux_net_rx",
	[NET_SENT] = "Linux_net_tx",
#ifdef CONFIG_VM_EVENT_COUNTERS
	[BLOCK_READ] = "Linux_block_rq_rd",
	[BLOCK_WRITTEN] = "Linux_block_rq_wr",
#endif
};

union values_record {
	struct gator_values values;
	u8 bytes[sizeof(struct gator_values) + 2 * sizeof(struct gator_value)];
};

static struct {
	struct gator_capture *capture;
	struct delayed_work work;
	bool polled;
	bool primed;
	u32 idle_key;
	u64 last[QUANTITIES];
	unsigned long sectors[2]; /* the kernel's own counts, which wrap on 32-bit machines */
} system;

static DEFINE_PER_CPU(unsigned int, polled_frequency);

const char *gator_system_name(u32 index)
{
	return index < QUANTITIES ? names[index] : NULL;
}

static void read_memory(u64 *now)
{
	long cached = global_node_page_state(NR_FILE_PAGES);
	struct sysinfo memory;

	si_meminfo(&memory);
	now[MEMORY_FREE] = memory.freeram;
	now[MEMORY_USED] = memory.totalram - memory.freeram;
	now[MEMORY_BUFFERS] = memory.bufferram;
	now[MEMORY_CACHED] = max_t(long, cached - memory.bufferram, 0);
	now[MEMORY_SLAB] = global_node_page_state_pages(NR_SLAB_RECLAIMABLE_B) +
			   global_node_page_state_pages(NR_SLAB_UNRECLAIMABLE_B);
	for (int i = MEMORY_FREE; i <= MEMORY_SLAB; i++)
		now[i] <<= PAGE_SHIFT;
}

static void read_network(u64 *now)
{
#ifdef CONFIG_NET
	struct rtnl_link_stats64 statistics;
	struct net_device *device;

	rcu_read_lock();
	for_each_netdev_rcu(&init_net, device) {
		dev_get_stats(device, &statistics);
		now[NET_RECEIVED] += statistics.rx_bytes;
		now[NET_SENT] += statistics.tx_bytes;
	}
	rcu_read_unlock();
#endif
}

static void read_block(u64 *now)
{
#ifdef CONFIG_VM_EVENT_COUNTERS
	unsigned long sectors[2] = { 0, 0 };
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		sectors[0] += per_cpu(vm_event_states, cpu).event[PGPGIN];
		sectors[1] += per_cpu(vm_event_states, cpu).event[PGPGOUT];
	}
	for (int i = 0; i < 2; i++) {
		/* The sum can dip while the counts of a CPU that goes offline move to another. */
		long more = system.primed ? sectors[i] - system.sectors[i] : 0;

		now[BLOCK_READ + i] = system.last[BLOCK_READ + i] + 512ULL * max(more, 0L);
		if (more >= 0)
			system.sectors[i] = sectors[i];
	}
#endif
}

/* Returns the record's size. An @amount comes after a 0, which makes it land at this instant. */
static u32 fill_values(struct gator_values *values, u32 key, u64 value, bool amount)
{
	struct gator_value *pair = values->values;

	if (amount)
		*pair++ = (struct gator_value){ key, 0 };
	*pair = (struct gator_value){ key, value };
	values->count = 1 + amount;
	return sizeof(*values) + (1 + amount) * sizeof(*pair);
}

static int send(union values_record *record, u32 key, u64 value, bool amount)
{
	u32 size = fill_values(&record->values, key, value, amount);

	gator_record_init(&record->values.head, GATOR_RECORD_VALUES, size, 0, gator_clock());
	return gator_backlog_add(record, size);
}

int gator_system_send_level(unsigned int cpu, u32 key, u64 value)
{
	union values_record record = { .values = { .cpu = cpu, .flags = GATOR_VALUES_SPARSE } };

	return send(&record, key, value, false);
}

/* What cannot be sent is not noted as sent, so a later poll makes up for it. */
static void poll_quantity(const struct gator_choice *choice, u64 now)
{
	union values_record record = { .values.process = choice->event == MEMORY_USED ? -1 : 0 };
	u64 *last = &system.last[choice->event];
	bool is_total = choice->event >= NET_RECEIVED;
	u64 value = now;

	if (is_total)
		value = system.primed && now > *last ? now - *last : 0;
	if ((system.primed && now == *last) ||
	    !send(&record, choice->key, value, is_total && value))
		*last = now;
}

static const struct gator_choice *frequency_choice(const struct gator_capture *capture,
						   unsigned int cpu)
{
	const struct gator_cluster *cluster = gator_cluster_of(cpu);

	return cluster ? gator_capture_choice(capture, GATOR_KIND_FREQUENCY, cluster) : NULL;
}

/* Gives the starting value, and the changes for which no tracepoint fires. */
static void poll_frequency(unsigned int cpu)
{
	const struct gator_choice *choice = frequency_choice(system.capture, cpu);
	unsigned int khz;

	if (!choice)
		return;
	khz = cpu_online(cpu) ? cpufreq_quick_get(cpu) : 0;
	if (system.primed && khz == per_cpu(polled_frequency, cpu))
		return;
	if (!gator_system_send_level(cpu, choice->key, 1000ULL * khz))
		per_cpu(polled_frequency, cpu) = khz;
}

static void poll_all(void)
{
	const struct gator_capture *capture = system.capture;
	u64 now[QUANTITIES] = { 0 };
	unsigned int cpu;

	read_memory(now);
	read_network(now);
	read_block(now);
	for (u32 i = 0; i < capture->choice_count; i++)
		if (capture->choices[i].kind == GATOR_KIND_SYSTEM)
			poll_quantity(&capture->choices[i], now[capture->choices[i].event]);
	for_each_present_cpu(cpu)
		poll_frequency(cpu);
	system.primed = true;
}

static void on_poll(struct work_struct *work)
{
	poll_all();
	schedule_delayed_work(&system.work, POLL_JIFFIES);
}

/* A level of CPU @number that a tracepoint has reported on this one. */
static void write_level(struct gator_cpu *cpu, unsigned int number, u32 key, u64 value)
{
	struct gator_values *values;

	gator_cpu_stamp(cpu);
	values = gator_cpu_reserve_event(cpu, sizeof(union values_record), GATOR_ROOM_BULK);
	if (!values)
		return;
	*values = (struct gator_values){ .cpu = number, .flags = GATOR_VALUES_SPARSE };
	gator_cpu_commit(cpu, &values->head, GATOR_RECORD_VALUES,
			 fill_values(values, key, value, false), 0);
}

static void on_frequency(void *unused, unsigned int khz, unsigned int number)
{
	const struct gator_choice *choice;
	unsigned long flags;
	struct gator_cpu *cpu = gator_cpu_enter(&flags);

	if (!cpu)
		return;
	choice = frequency_choice(cpu->capture, number);
	if (choice)
		write_level(cpu, number, choice->key, 1000ULL * khz);
	gator_cpu_leave(cpu, flags);
}

/* The level is 0 while the CPU runs, and otherwise one more than the state's number. */
static void on_idle(void *unused, unsigned int state, unsigned int number)
{
	unsigned long flags;
	struct gator_cpu *cpu = gator_cpu_enter(&flags);

	if (!cpu)
		return;
	write_level(cpu, number, system.idle_key, state + 1);
	gator_cpu_leave(cpu, flags);
}

static struct gator_probe frequency_probe = { "cpu_frequency", on_frequency };
static struct gator_probe idle_probe = { "cpu_idle", on_idle };

int gator_system_start(struct gator_capture *capture)
{
	bool frequency = false;
	int result;

	memset(&system, 0, sizeof(system));
	system.capture = capture;
	INIT_DELAYED_WORK(&system.work, on_poll);
	for (u32 i = 0; i < capture->choice_count; i++) {
		const struct gator_choice *choice = &capture->choices[i];

		frequency |= choice->kind == GATOR_KIND_FREQUENCY;
		system.polled |= frequency || choice->kind == GATOR_KIND_SYSTEM;
		if (choice->kind == GATOR_KIND_IDLE)
			system.idle_key = choice->key;
	}

	result = gator_probes_attach(&frequency_probe, frequency);
	if (!result)
		result = gator_probes_attach(&idle_probe, system.idle_key != 0);
	if (result)
		gator_probes_detach(&frequency_probe, 1);
	else if (system.polled)
		on_poll(NULL);
	return result;
}

void gator_system_stop(struct gator_capture *capture)
{
	gator_probes_detach(&idle_probe, 1);
	gator_probes_detach(&frequency_probe, 1);
	cancel_delayed_work_sync(&system.work);
	if (system.polled)
		poll_all();
}
