// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/trace/pmu.h"

#include <stdarg.h>
#include <sys/sysinfo.h>

#include "daemon/perf/files.h"
#include "protocol/cores.h"

#define DEVICES "/sys/bus/event_source/devices"
#define DEVARCH_ETE 0x5a13
#define ETM3_OPTIONS (1ULL << 12 | 1ULL << 28 | 1ULL << 29)

__attribute__((format(printf, 3, 4))) static bool
read_number(const struct gator_trace_pmu *pmu, uint32_t *value, const char *format, ...)
{
	char path[320], text[32];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (gator_perf_read_text(text, sizeof(text), DEVICES "/%s/%s", pmu->name, path) <= 0)
		return false;
	*value = strtoul(text, NULL, 0);
	return true;
}

static DIR *open_sinks(const char *pmu)
{
	char path[sizeof(DEVICES) + 320];

	snprintf(path, sizeof(path), DEVICES "/%s/sinks", pmu);
	return opendir(path);
}

static bool take(struct gator_trace_pmu *pmu, const char *name)
{
	DIR *sinks;

	if (snprintf(pmu->name, sizeof(pmu->name), "%s", name) >= (int)sizeof(pmu->name) ||
	    !read_number(pmu, &pmu->type, "type"))
		return false;
	sinks = open_sinks(name);
	pmu->coresight = sinks;
	pmu->simulated = strcmp(name, "cs_etm") != 0 && strcmp(name, "intel_bts") != 0;
	if (sinks)
		closedir(sinks);
	return true;
}

bool gator_trace_pmu_find(struct gator_trace_pmu *pmu, const char *choice)
{
	size_t length = choice ? strcspn(choice, "/") : 0;
	char name[sizeof(pmu->name) + 1];

	pmu->options = choice ? choice + length : "";
	if (!choice)
		return take(pmu, "cs_etm") || take(pmu, "intel_bts");
	snprintf(name, sizeof(name), "%.*s", (int)length, choice);
	return take(pmu, name);
}

/* Puts @value in the field that a file such as "config2:0-31" describes. False if there is none. */
static bool set_field(const struct gator_trace_pmu *pmu, struct perf_event_attr *attr,
		      const char *field, uint64_t value)
{
	char text[32];
	const char *colon;
	unsigned long bit;

	gator_perf_read_text(text, sizeof(text), DEVICES "/%s/format/%s", pmu->name, field);
	colon = strchr(text, ':');
	bit = colon ? strtoul(colon + 1, NULL, 10) : 64;
	if (bit < 64 && !strncmp(text, "config:", 7))
		attr->config |= value << bit;
	else if (bit < 64 && !strncmp(text, "config2:", 8))
		attr->config2 |= value << bit;
	else
		return false;
	return true;
}

static int set_options(const struct gator_trace_pmu *pmu, struct perf_event_attr *attr,
		       struct gator_error *error)
{
	const char *rest = pmu->options;

	while (*(rest += strspn(rest, "/,"))) {
		size_t length = strcspn(rest, "/,");
		char option[64];

		snprintf(option, sizeof(option), "%.*s", (int)length, rest);
		if (!set_field(pmu, attr, option, 1))
			return gator_fail(error, -EINVAL,
					  "%s has no option '%s'; see " DEVICES "/%s/format",
					  pmu->name, option, pmu->name);
		rest += length;
	}
	return 0;
}

static bool has_sinks(const struct gator_trace_pmu *pmu)
{
	DIR *sinks = open_sinks(pmu->name);
	const struct dirent *entry = NULL;

	while (sinks && (entry = readdir(sinks)) && entry->d_name[0] == '.')
		;
	if (sinks)
		closedir(sinks);
	return entry;
}

static bool has_etm3(const struct gator_trace_pmu *pmu)
{
	uint32_t value;

	for (uint32_t cpu = 0; cpu < (uint32_t)get_nprocs_conf(); cpu++)
		if (read_number(pmu, &value, "cpu%u/mgmt/etmccer", cpu))
			return true;
	return false;
}

int gator_trace_pmu_configure(const struct gator_trace_pmu *pmu, const char *sink,
			      struct perf_event_attr *attr, struct gator_error *error)
{
	uint32_t number = 0;
	int result;

	attr->type = pmu->type;
	if (pmu->coresight && !has_sinks(pmu))
		return gator_fail(error, -ENXIO,
				  "%s has no sink: load the driver of the TMC or ETB", pmu->name);
	/* The kernel would take an unknown number for the default. */
	if (sink && (strchr(sink, '/') || !read_number(pmu, &number, "sinks/%.200s", sink)))
		return gator_fail(error, -ENXIO, "%s has no sink '%s'; see " DEVICES "/%s/sinks",
				  pmu->name, sink, pmu->name);
	set_field(pmu, attr, "sinkid", number);
	result = set_options(pmu, attr, error);
	if (result || !pmu->coresight)
		return result;
	/* ETMv3 and PTM would drop all options silently, and the decoder would then be misled. */
	if (!has_etm3(pmu))
		set_field(pmu, attr, "contextid", 1);
	else if (attr->config & ~ETM3_OPTIONS)
		return gator_fail(error, -EINVAL,
				  "ETMv3 and PTM take only cycacc, timestamp and retstack");
	return 0;
}

/* The kernel makes TRCCONFIGR from the event's config, bit by bit. */
static uint32_t etm4_config(const struct perf_event_attr *attr)
{
	static const uint8_t bits[][2] = {
		{ 8, 3 }, { 12, 4 }, { 14, 6 }, { 15, 7 }, { 15, 15 }, { 28, 11 }, { 29, 12 },
	};
	uint32_t config = 0;

	for (size_t i = 0; i < ARRAY_SIZE(bits); i++)
		config |= (attr->config >> bits[i][0] & 1) << bits[i][1];
	return config;
}

static uint32_t read_cpuid(uint32_t cpu)
{
	char text[32];

	if (gator_perf_read_text(text, sizeof(text),
				 "/sys/devices/system/cpu/cpu%u/regs/identification/midr_el1",
				 cpu) <= 0)
		return GATOR_CPUID_UNKNOWN;
	return gator_core_cpuid(strtoul(text, NULL, 0));
}

bool gator_trace_pmu_describe(const struct gator_trace_pmu *pmu, const struct perf_event_attr *attr,
			      uint32_t cpu, struct gator_trace_source *source)
{
	uint32_t *registers = source->registers;

	source->cpu = cpu;
	source->cpuid = read_cpuid(cpu);
	source->simulated = pmu->simulated;
	source->protocol = GATOR_TRACE_BTS;
	if (!pmu->coresight)
		return true;

	if (read_number(pmu, &registers[GATOR_REGISTER_IDR1], "cpu%u/mgmt/etmccer", cpu)) {
		read_number(pmu, &registers[GATOR_REGISTER_IDR0], "cpu%u/mgmt/etmidr", cpu);
		registers[GATOR_REGISTER_CONFIG] = attr->config;
		source->protocol = gator_trace_etm3_protocol(registers[GATOR_REGISTER_IDR0]);
		return true;
	}
	for (int i = 0; i < 3; i++)
		if (!read_number(pmu, &registers[GATOR_REGISTER_IDR0 + i], "cpu%u/trcidr/trcidr%d",
				 cpu, i))
			return false;
	for (int i = 0; i < 6; i++)
		read_number(pmu, &registers[GATOR_REGISTER_IDR8 + i], "cpu%u/trcidr/trcidr%d", cpu,
			    8 + i);
	read_number(pmu, &registers[GATOR_REGISTER_AUTHSTATUS], "cpu%u/mgmt/trcauthstatus", cpu);
	read_number(pmu, &registers[GATOR_REGISTER_DEVARCH], "cpu%u/mgmt/trcdevarch", cpu);
	registers[GATOR_REGISTER_CONFIG] = etm4_config(attr);
	source->protocol = (registers[GATOR_REGISTER_DEVARCH] & 0xffff) == DEVARCH_ETE ?
				   GATOR_TRACE_ETE :
				   GATOR_TRACE_ETM4;
	return true;
}

uint32_t gator_trace_pmu_read_id(const struct gator_trace_pmu *pmu,
				 const struct gator_trace_source *source)
{
	bool etm3 = source->protocol == GATOR_TRACE_ETM3 || source->protocol == GATOR_TRACE_PTM;
	uint32_t id = 0;

	read_number(pmu, &id, "cpu%u/mgmt/%s", source->cpu, etm3 ? "etmtraceidr" : "trctraceid");
	return id;
}

void gator_trace_pmu_name_sink(const struct gator_trace_pmu *pmu, uint32_t sink, char *name,
			       size_t size)
{
	DIR *sinks = open_sinks(pmu->name);
	const struct dirent *entry;
	uint32_t number;

	while (sinks && (entry = readdir(sinks)))
		if (read_number(pmu, &number, "sinks/%s", entry->d_name) && number == sink)
			snprintf(name, size, "%.*s", (int)size - 1, entry->d_name);
	if (sinks)
		closedir(sinks);
}
