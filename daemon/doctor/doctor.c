// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/doctor/doctor.h"

#include <stdio.h>
#include <unistd.h>

#include "daemon/doctor/probes.h"
#include "daemon/perf/files.h"
#include "daemon/perf/pmu.h"
#include "daemon/perf/ring.h"
#include "daemon/trace/trace.h"

#define MODULE_NOTICES "/dev/gator/notices"

/* Findings go to one of @text and @inventory. */
struct examination {
	struct gator_buffer *text;
	struct gator_inventory *inventory;
	int result;
};

static void append_field(struct examination *examination, const char *field, char end)
{
	size_t length = strlen(field);
	char *out = gator_buffer_reserve(examination->text, length + 1);

	if (!out) {
		examination->result = -ENOMEM;
		return;
	}
	for (size_t i = 0; i < length; i++)
		out[i] = (char)((unsigned char)field[i] < ' ' || field[i] == 0x7f ? ' ' : field[i]);
	out[length] = end;
	examination->text->end += length + 1;
}

static void note(struct examination *examination, struct gator_finding finding)
{
	static const char *const verdicts[] = {
		[GATOR_VERDICT_OK] = "ok",
		[GATOR_VERDICT_LIMITED] = "limited",
		[GATOR_VERDICT_MISSING] = "missing",
	};

	if (!examination->text) {
		gator_finding_warn(&finding, examination->inventory);
		return;
	}
	append_field(examination, finding.ability, '\t');
	append_field(examination, verdicts[finding.verdict], '\t');
	append_field(examination, finding.cause, '\t');
	append_field(examination, finding.remedy, '\n');
}

/* Whether every CPU can have a ring of @size bytes at once. */
static bool rings_fit(const struct gator_perf_machine *machine, size_t size)
{
	struct gator_perf_ring *rings = calloc(CPU_COUNT(&machine->present), sizeof(*rings));
	bool fit = rings;
	size_t count = 0;

	for (uint32_t cpu = 0; fit && cpu < GATOR_CPUS_MAX; cpu++)
		if (CPU_ISSET(cpu, &machine->present))
			fit = !gator_perf_ring_open(&rings[count++], cpu, size, 0);
	while (count)
		gator_perf_ring_close(&rings[--count]);
	free(rings);
	return fit;
}

static struct gator_finding try_memory(const struct gator_perf_machine *machine)
{
	size_t wanted = gator_perf_ring_size(machine, 0), size = wanted;

	while (size && !rings_fit(machine, size))
		size = size > (size_t)getpagesize() ? size / 2 : 0;
	return gator_perf_find_memory(size, wanted);
}

static struct gator_finding try_kernel_symbols(void)
{
	const char *ability = "kernel-symbols";
	FILE *symbols = fopen("/proc/kallsyms", "re");
	char line[1024], type = 0;
	unsigned long long address = 0;

	if (!symbols && errno == ENOENT)
		return gator_finding(
			ability, GATOR_VERDICT_MISSING, "build the kernel with CONFIG_KALLSYMS=y",
			"the kernel was built without CONFIG_KALLSYMS, so its functions "
			"have no names");
	while (symbols && type != 'T' && fgets(line, sizeof(line), symbols))
		sscanf(line, "%llx %c", &address, &type);
	if (symbols)
		fclose(symbols);
	if (address)
		return gator_finding(ability, GATOR_VERDICT_OK, "",
				     "/proc/kallsyms gives addresses");
	return gator_finding(ability, GATOR_VERDICT_MISSING,
			     "run as root with sysctl kernel.kptr_restrict=1 or less",
			     "/proc/kallsyms hides its addresses from this user (kptr_restrict is "
			     "%ld), so kernel functions have no names",
			     gator_perf_sysctl("kptr_restrict", 0));
}

static void examine_perf(struct examination *examination, const struct gator_perf_machine *machine)
{
	note(examination, gator_perf_find_sampling(machine));
	if (machine->refusal)
		return;
	note(examination, gator_perf_find_kernel(machine));
	note(examination, gator_perf_find_system_wide(machine));
	note(examination, gator_perf_find_timer());
	note(examination, try_memory(machine));
	for (size_t i = 0; i < machine->cluster_count; i++) {
		const struct gator_perf_cluster *cluster = &machine->clusters[i];

		note(examination, gator_perf_find_pmu(machine, cluster));
		if (cluster->state == GATOR_PERF_PMU_WORKS)
			note(examination,
			     gator_perf_find_interrupt(
				     cluster, gator_perf_overflow_works(machine, cluster)));
	}
	note(examination, gator_perf_find_tracepoints(machine));
}

/* The module lists what it cannot do, as lines of "ability: cause". */
static void examine_notices(struct examination *examination)
{
	char text[4096];
	char *rest = text, *line;

	gator_perf_read_text(text, sizeof(text), MODULE_NOTICES);
	while ((line = strsep(&rest, "\n")))
		if (*line)
			note(examination,
			     gator_finding("module", GATOR_VERDICT_LIMITED,
					   "the rest of the module works; see docs/boards.md", "%s",
					   line));
}

static int examine(struct examination *examination, const struct gator_doctor_options *options)
{
	struct gator_perf_machine *machine = malloc(sizeof(*machine));
	struct gator_finding module = gator_doctor_module(options);
	bool module_in_use = module.verdict == GATOR_VERDICT_OK;

	if (!machine)
		return -ENOMEM;
	gator_perf_machine_probe(machine, NULL);
	/* Warnings are about the source in use. The module's source passes on its own notices. */
	if (examination->text || options->module_path || gator_doctor_module_loaded())
		note(examination, module);
	if (examination->text && module_in_use)
		examine_notices(examination);
	if (examination->text || !module_in_use)
		examine_perf(examination, machine);
	if (machine->kernel || module_in_use)
		note(examination, try_kernel_symbols());
	if (!machine->refusal)
		note(examination, gator_doctor_frame_pointers(machine));
	if (examination->text)
		note(examination, gator_trace_finding());
	free(machine);
	return examination->result;
}

int gator_doctor_run(const struct gator_doctor_options *options, struct gator_buffer *text,
		     struct gator_error *error)
{
	int result = examine(&(struct examination){ .text = text }, options);

	return result ? gator_no_memory(error) : 0;
}

int gator_doctor_warn(const struct gator_doctor_options *options, struct gator_inventory *inventory)
{
	return examine(&(struct examination){ .inventory = inventory }, options);
}
