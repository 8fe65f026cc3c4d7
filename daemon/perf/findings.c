// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/perf/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "daemon/perf/files.h"

#define LOWER_PARANOID(level) \
	"run as root (--sudo over ssh), or: sysctl kernel.perf_event_paranoid=" #level
#define USE_MODULE "load gator.ko, which reads the PMU's registers itself"

/* cpu-clock never fires more often than this. */
#define TIMER_RATE_MAX 100000
#define HIGH_RATE 10000

struct gator_finding gator_finding(const char *ability, enum gator_verdict verdict,
				   const char *remedy, const char *format, ...)
{
	struct gator_finding finding = { .ability = ability, .verdict = verdict, .remedy = remedy };
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(finding.cause, sizeof(finding.cause), format, arguments);
	va_end(arguments);
	return finding;
}

void gator_finding_warn(const struct gator_finding *finding, struct gator_inventory *inventory)
{
	if (finding->verdict != GATOR_VERDICT_OK)
		gator_inventory_warn(inventory, finding->ability, "%s%s%s", finding->cause,
				     finding->remedy[0] ? "; " : "", finding->remedy);
}

int gator_finding_fail(const struct gator_finding *finding, int code, struct gator_error *error)
{
	return gator_fail(error, code, "%s; %s", finding->cause, finding->remedy);
}

struct gator_finding gator_perf_find_sampling(const struct gator_perf_machine *machine)
{
	const char *ability = "perf-events";
	bool denied = machine->refusal == -EACCES || machine->refusal == -EPERM;

	if (!machine->refusal)
		return gator_finding(ability, GATOR_VERDICT_OK, "",
				     "perf_event_open can sample this user's programs");
	if (denied && machine->paranoid > 2)
		return gator_finding(ability, GATOR_VERDICT_MISSING, LOWER_PARANOID(2),
				     "perf_event_paranoid is %ld, which forbids all profiling to "
				     "ordinary users",
				     machine->paranoid);
	if (machine->refusal == -ENOSYS && access("/proc/sys/kernel/perf_event_paranoid", F_OK))
		return gator_finding(ability, GATOR_VERDICT_MISSING,
				     "build the kernel with CONFIG_PERF_EVENTS=y, or load gator.ko",
				     "the kernel was built without CONFIG_PERF_EVENTS");
	if (denied || machine->refusal == -ENOSYS)
		return gator_finding(ability, GATOR_VERDICT_MISSING,
				     "allow the call; in a container, add CAP_PERFMON or SYS_ADMIN",
				     "a seccomp filter or a security module forbids "
				     "perf_event_open (%s)",
				     strerror(-machine->refusal));
	return gator_finding(ability, GATOR_VERDICT_MISSING, "use Linux 4.3 or later, or gator.ko",
			     "perf_event_open failed: %s", strerror(-machine->refusal));
}

struct gator_finding gator_perf_find_kernel(const struct gator_perf_machine *machine)
{
	if (machine->kernel)
		return gator_finding("kernel-samples", GATOR_VERDICT_OK, "",
				     "kernel code can be sampled");
	return gator_finding("kernel-samples", GATOR_VERDICT_MISSING, LOWER_PARANOID(1),
			     "perf_event_paranoid is %ld, so this user cannot sample or count in "
			     "the kernel",
			     machine->paranoid);
}

struct gator_finding gator_perf_find_system_wide(const struct gator_perf_machine *machine)
{
	if (machine->system_wide)
		return gator_finding("system-wide", GATOR_VERDICT_OK, "",
				     "every process can be recorded");
	return gator_finding("system-wide", GATOR_VERDICT_MISSING,
			     "name a command or a pid of your own, " LOWER_PARANOID(0),
			     "perf_event_paranoid is %ld, so this user cannot record the whole "
			     "system",
			     machine->paranoid);
}

struct gator_finding gator_perf_find_tracepoints(const struct gator_perf_machine *machine)
{
	const char *ability = "tracepoints";

	if (!machine->tracepoints)
		return gator_finding(ability, GATOR_VERDICT_MISSING,
				     "build the kernel with CONFIG_FTRACE=y and "
				     "CONFIG_ENABLE_DEFAULT_TRACERS=y",
				     "the kernel was built without CONFIG_EVENT_TRACING");
	if (!machine->kernel)
		return gator_finding(ability, GATOR_VERDICT_MISSING, LOWER_PARANOID(1),
				     "perf_event_paranoid is %ld, so this user cannot count "
				     "tracepoints",
				     machine->paranoid);
	if (!access("/sys/kernel/tracing/events", X_OK) ||
	    !access("/sys/kernel/debug/tracing/events", X_OK))
		return gator_finding(ability, GATOR_VERDICT_OK, "", "tracepoints can be counted");
	return gator_finding(
		ability, GATOR_VERDICT_LIMITED,
		"as root: mount -t tracefs nodev /sys/kernel/tracing",
		"tracefs is not mounted or not readable, so tracepoints have no names");
}

/* Without high-resolution timers, the clock's resolution is the scheduler's tick. */
static uint32_t timer_resolution_rate(void)
{
	struct timespec resolution;

	if (clock_getres(CLOCK_MONOTONIC, &resolution) ||
	    resolution.tv_nsec < (long)(GATOR_NS_PER_S / TIMER_RATE_MAX))
		return TIMER_RATE_MAX;
	return (GATOR_NS_PER_S + resolution.tv_nsec / 2) / resolution.tv_nsec;
}

uint32_t gator_perf_max_rate(void)
{
	long allowed = gator_perf_sysctl("perf_event_max_sample_rate", TIMER_RATE_MAX);
	uint32_t possible = timer_resolution_rate();

	return allowed > 0 && allowed < (long)possible ? (uint32_t)allowed : possible;
}

struct gator_finding gator_perf_find_timer(void)
{
	uint32_t rate = gator_perf_max_rate();

	if (rate >= HIGH_RATE)
		return gator_finding("timer", GATOR_VERDICT_OK, "",
				     "the timer can take up to %u samples a second", rate);
	if (rate == timer_resolution_rate())
		return gator_finding(
			"timer", GATOR_VERDICT_LIMITED,
			"build the kernel with CONFIG_HIGH_RES_TIMERS=y, and boot "
			"without highres=off",
			"the kernel has no high-resolution timers, so it takes at most "
			"%u samples a second",
			rate);
	return gator_finding("timer", GATOR_VERDICT_LIMITED,
			     "sysctl kernel.perf_event_max_sample_rate=100000",
			     "perf_event_max_sample_rate allows only %u samples a second", rate);
}

/* Whether an enabled node of the device tree, at any depth, describes a CPU's PMU. */
static bool has_pmu_node(void)
{
	DIR *devices = opendir("/sys/bus/platform/devices");
	const struct dirent *device;
	bool found = false;

	if (!devices)
		return false;
	while (!found && (device = readdir(devices))) {
		char compatible[128];

		if (!strstr(device->d_name, "pmu"))
			continue;
		gator_perf_read_text(compatible, sizeof(compatible),
				     "/sys/bus/platform/devices/%s/of_node/compatible",
				     device->d_name);
		found = !strncmp(compatible, "arm,", 4) && strstr(compatible, "pmu");
	}
	closedir(devices);
	return found;
}

static struct gator_finding find_no_driver(const struct gator_perf_cluster *cluster)
{
	const char *name = cluster->type->name;

	if (cluster->type->family == GATOR_PMU_GENERIC)
		return gator_finding("pmu", GATOR_VERDICT_MISSING,
				     "in a virtual machine, turn on the virtual PMU",
				     "the kernel found no PMU, so there are no hardware counters");
	if (!access("/sys/firmware/acpi/tables", F_OK))
		return gator_finding("pmu", GATOR_VERDICT_MISSING,
				     "build the kernel with CONFIG_ARM_PMU_ACPI=y, or " USE_MODULE,
				     "%s: the firmware or the hypervisor gives the kernel no PMU",
				     name);
	if (has_pmu_node())
		return gator_finding("pmu", GATOR_VERDICT_MISSING,
				     "build the kernel with CONFIG_ARM_PMU=y and "
				     "CONFIG_HW_PERF_EVENTS=y, or " USE_MODULE,
				     "%s: the device tree has a PMU node, but no driver took it",
				     name);
	return gator_finding("pmu", GATOR_VERDICT_MISSING,
			     "add a pmu node with `compatible` and `interrupts`, or " USE_MODULE,
			     "%s: there is no PMU node in the device tree, so the kernel offers no "
			     "hardware counters",
			     name);
}

struct gator_finding gator_perf_find_pmu(const struct gator_perf_machine *machine,
					 const struct gator_perf_cluster *cluster)
{
	const char *name = cluster->type->name;

	switch (cluster->state) {
	case GATOR_PERF_PMU_NO_DRIVER:
		return find_no_driver(cluster);
	case GATOR_PERF_PMU_NO_FILTER:
		return gator_finding("pmu", GATOR_VERDICT_MISSING, LOWER_PARANOID(1),
				     "%s: the PMU cannot leave the kernel out, and "
				     "perf_event_paranoid %ld forbids counting it",
				     name, machine->paranoid);
	case GATOR_PERF_PMU_REFUSED:
		return gator_finding(
			"pmu", GATOR_VERDICT_MISSING,
			"see the other findings of `gator doctor`, and the kernel's log",
			"%s: the kernel refuses the cycle counter: %s", name,
			strerror(-cluster->refusal));
	case GATOR_PERF_PMU_DEAD:
		return gator_finding(
			"pmu", GATOR_VERDICT_MISSING,
			"check that the firmware allows non-invasive debug (NIDEN); an "
			"emulator may not count at all",
			"%s: a counter opens but never moves", name);
	case GATOR_PERF_PMU_WORKS:
		break;
	}
	if (!cluster->cycles || cluster->dead_instructions)
		return gator_finding(
			"pmu", GATOR_VERDICT_LIMITED,
			"choose other events; QEMU counts instructions only with -icount",
			"%s: the %s counter opens but never moves", name,
			cluster->cycles ? "instruction" : "cycle");
	return gator_finding("pmu", GATOR_VERDICT_OK, "",
			     "%s: the cycle counter counts, and there are %u more counters", name,
			     cluster->slots);
}

struct gator_finding gator_perf_find_interrupt(const struct gator_perf_cluster *cluster, bool works)
{
	const char *ability = "overflow-interrupt";

	if (works)
		return gator_finding(ability, GATOR_VERDICT_OK, "",
				     "%s: samples can be taken every N events",
				     cluster->type->name);
	return gator_finding(ability, GATOR_VERDICT_MISSING,
			     "give the PMU node the right `interrupts`, if the board has them; "
			     "until then timer samples carry the counters",
			     "%s: the PMU has no overflow interrupt%s", cluster->type->name,
			     cluster->interrupt ? " that ever arrives" : "");
}

struct gator_finding gator_perf_find_memory(size_t size, size_t wanted)
{
	const char *ability = "locked-memory";
	struct rlimit limit = { 0 };

	if (size >= wanted)
		return gator_finding(ability, GATOR_VERDICT_OK, "",
				     "each CPU can have a ring of %zu KiB", size / 1024);
	getrlimit(RLIMIT_MEMLOCK, &limit);
	return gator_finding(ability, size ? GATOR_VERDICT_LIMITED : GATOR_VERDICT_MISSING,
			     "raise `ulimit -l` or sysctl kernel.perf_event_mlock_kb, or end this "
			     "user's other profilers",
			     "locked memory allows a ring of %zu KiB for each CPU, not %zu KiB "
			     "(ulimit -l is %llu, perf_event_mlock_kb is %ld)",
			     size / 1024, wanted / 1024, (unsigned long long)limit.rlim_cur / 1024,
			     gator_perf_sysctl("perf_event_mlock_kb", 0));
}
