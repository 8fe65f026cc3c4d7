// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/hotplug.h"

#include <linux/cpu_pm.h>
#include <linux/cpuhotplug.h>
#include <linux/kernel_stat.h>

#include "driver/clusters.h"
#include "driver/follow.h"
#include "driver/notices.h"
#include "driver/sampler.h"
#include "driver/soft.h"

/* The hotplug callbacks take no argument of ours. Set while they are registered. */
static struct gator_capture *hotplugged;

static u64 read_interrupts(const struct gator_tally *tally)
{
	return kstat_cpu_irqs_sum(smp_processor_id());
}

static u64 read_soft_interrupts(const struct gator_tally *tally)
{
	unsigned int sum = 0;

	for (unsigned int kind = 0; kind < NR_SOFTIRQS; kind++)
		sum += kstat_softirqs_cpu(kind, smp_processor_id());
	return sum;
}

static u64 read_switches(const struct gator_tally *tally)
{
	return ((const struct gator_cpu *)tally->event)->switches;
}

/* Gives the CPU a tally for each of its counters, the first time that it starts. */
static int add_tallies(struct gator_cpu *cpu, const struct gator_cluster *cluster)
{
	const struct gator_capture *capture = cpu->capture;

	for (u32 i = 0; i < capture->choice_count; i++) {
		const struct gator_choice *choice = &capture->choices[i];
		struct gator_tally *tally = &cpu->tallies[cpu->tally_count];

		if (choice->kind > GATOR_KIND_SWITCH ||
		    (choice->cluster && choice->cluster != cluster))
			continue;
		if (cpu->tally_count == GATOR_CARRIED_MAX)
			return gator_refuse(-E2BIG, "%s: a CPU has room for %d counters",
					    choice->name, GATOR_CARRIED_MAX);
		cpu->tally_count++;
		tally->choice = choice;
		tally->mask = U32_MAX;
		tally->read = gator_tally_stopped;
		if (choice->kind == GATOR_KIND_IRQ) {
			tally->read = read_interrupts;
		} else if (choice->kind == GATOR_KIND_SOFTIRQ) {
			tally->read = read_soft_interrupts;
		} else if (choice->kind == GATOR_KIND_SWITCH) {
			tally->read = read_switches;
			tally->event = cpu;
		}
	}
	return 0;
}

static int refuse_counter(const struct gator_cpu *cpu, const struct gator_choice *choice, int code)
{
	const char *cause = "the kernel refuses it";

	if (code == -EBUSY)
		cause = cpu->pmu.ops ? "every counter is taken" :
				       "something else is running the PMU";
	else if (code == -ENODEV)
		cause = "the PMU does not count";
	else if (code == -EOPNOTSUPP && choice->period)
		cause = "the PMU has no overflow interrupt";
	return gator_refuse(code, "%s cannot count on CPU %u: %s (error %d)", choice->name,
			    cpu->number, cause, code);
}

/* A PMU that was in use when the module was loaded has its self-test at each start. */
static int open_pmu(struct gator_pmu *pmu, const struct gator_choice *choice)
{
	if (pmu->cluster->untested) {
		struct gator_cluster tested = *pmu->cluster;

		gator_pmu_test(&tested);
		if (choice->kind == GATOR_KIND_CYCLES ? !tested.cycles_work : !tested.slots_work)
			return -ENODEV;
	}
	return gator_pmu_open(pmu);
}

static int claim_counters(struct gator_cpu *cpu, const struct gator_cluster *cluster)
{
	cpu->pmu.cluster = cluster;
	cpu->pmu.user_only = cpu->capture->flags & GATOR_RINGS_EXCLUDE_KERNEL;
	cpu->pmu.overflow = gator_sampler_overflow;

	for (u32 i = 0; i < cpu->tally_count; i++) {
		struct gator_tally *tally = &cpu->tallies[i];
		int result;

		if (tally->choice->kind > GATOR_KIND_SLOT)
			continue;
		result = cpu->pmu.ops ? 0 : open_pmu(&cpu->pmu, tally->choice);
		if (!result)
			result = gator_pmu_claim(&cpu->pmu, tally);
		if (result) {
			refuse_counter(cpu, tally->choice, result);
			gator_pmu_close(&cpu->pmu);
			return result;
		}
		if (tally->choice->period)
			cpu->trigger = tally;
	}
	return 0;
}

/* Runs in the CPU's own hotplug thread, which is never one of the processes followed. */
static int start_cpu(unsigned int number)
{
	const struct gator_cluster *cluster = gator_cluster_of(number);
	struct gator_cpu *cpu = hotplugged->cpus[number];
	unsigned long flags;
	int result;

	if (!cpu) {
		gator_notice("hotplug: CPU %u was added during a capture, and is not in it",
			     number);
		return 0;
	}
	result = cpu->tally_count ? 0 : add_tallies(cpu, cluster);
	if (!result)
		result = claim_counters(cpu, cluster);
	/* In mid-capture the CPU must come online all the same. */
	if (result && hotplugged->starting)
		return result;
	if (result)
		gator_notice("hotplug: CPU %u came online without its PMU counters", number);

	local_irq_save(flags);
	gator_pmu_start(&cpu->pmu);
	cpu->following = false;
	gator_cpu_count(cpu);
	cpu->following = gator_follows(hotplugged, current);
	cpu->running = cpu->following ? current->pid : 0;
	cpu->trigger_count = cpu->trigger ? cpu->trigger->last : 0;
	cpu->pending = (cpu->pending & GATOR_TOTALS_GAP) | GATOR_TOTALS_START;
	gator_cpu_stamp(cpu);
	gator_cpu_write_totals(cpu, GATOR_ROOM_NAMES, 0);
	__this_cpu_write(gator_active_cpu, cpu);
	gator_sampler_start(cpu);
	local_irq_restore(flags);

	if (!hotplugged->starting)
		gator_soft_renew(number);
	return 0;
}

static int stop_cpu(unsigned int number)
{
	struct gator_cpu *cpu = hotplugged->cpus[number];
	unsigned long flags;

	if (!cpu)
		return 0;
	gator_sampler_stop(cpu);

	local_irq_save(flags);
	__this_cpu_write(gator_active_cpu, NULL);
	gator_pmu_stop(&cpu->pmu, cpu->following);
	gator_cpu_count(cpu);
	gator_cpu_stamp(cpu);
	cpu->pending |= GATOR_TOTALS_STOP;
	if (!gator_cpu_write_totals(cpu, GATOR_ROOM_NAMES, 0)) {
		cpu->pending |= GATOR_TOTALS_GAP;
		cpu->lost_events++;
	}
	local_irq_restore(flags);

	gator_pmu_close(&cpu->pmu);
	return 0;
}

/* A core that powers down forgets the registers that we drive. */
static int on_power(struct notifier_block *block, unsigned long action, void *unused)
{
	unsigned long flags;
	struct gator_cpu *cpu = gator_cpu_enter(&flags);

	if (!cpu)
		return NOTIFY_DONE;
	if (action == CPU_PM_ENTER)
		gator_pmu_stop(&cpu->pmu, cpu->following);
	else if (action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED)
		gator_pmu_start(&cpu->pmu);
	gator_cpu_leave(cpu, flags);
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = { .notifier_call = on_power };

/* The notifier stays for the module's lifetime, since unregistering waits for a grace period. */
int gator_hotplug_init(void)
{
	return cpu_pm_register_notifier(&power_notifier);
}

void gator_hotplug_uninit(void)
{
	cpu_pm_unregister_notifier(&power_notifier);
}

int gator_hotplug_start(struct gator_capture *capture)
{
	int result;

	hotplugged = capture;
	capture->starting = true;
	result = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "gator:capture", start_cpu, stop_cpu);
	capture->starting = false;
	if (result < 0)
		return result;
	capture->hotplug_state = result;
	return 0;
}

void gator_hotplug_stop(struct gator_capture *capture)
{
	cpuhp_remove_state(capture->hotplug_state);

	/* No CPU writes now. The room kept back is for these records. */
	for (unsigned int number = 0; number < nr_cpu_ids; number++)
		if (capture->cpus[number] && capture->cpus[number]->pending)
			gator_cpu_write_totals(capture->cpus[number], GATOR_ROOM_LAST, 0);
}
