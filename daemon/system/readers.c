// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The formats of the files that are polled. */
#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/system/probe.h"

/* The sums of /proc/interrupts or /proc/softirqs, made once for all CPUs. */
struct gator_columns {
	uint64_t round;
	bool present[GATOR_CPUS_MAX];
	uint32_t sums[GATOR_CPUS_MAX];
};

struct gator_device {
	char name[40];
	uint64_t count;
	bool counted;
};

static const char *next_line(const char *text)
{
	text = strchrnul(text, '\n');
	return *text ? text + 1 : text;
}

/* Reads the next decimal number of the line, and moves *at past it. */
static bool next_number(const char **at, uint64_t *number)
{
	const char *digit = *at;

	while (*digit == ' ' || *digit == '\t')
		digit++;
	if (!isdigit((unsigned char)*digit))
		return false;
	for (*number = 0; isdigit((unsigned char)*digit); digit++)
		*number = *number * 10 + (*digit - '0');
	*at = digit;
	return true;
}

static bool nth_number(const char *at, uint32_t index, uint64_t *number)
{
	while (next_number(&at, number))
		if (!index--)
			return true;
	return false;
}

bool gator_read_number(struct gator_gauge *gauge, const char *text, uint64_t *reading)
{
	char *end;

	text += strspn(text, " \t\r\n");
	*reading = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16) * gauge->probe->scale;
	return end != text;
}

/* The number in the first group or, without a group, whether the text matches. */
bool gator_read_regex(struct gator_gauge *gauge, const char *text, uint64_t *reading)
{
	const regex_t *regex = &gauge->probe->regex;
	regmatch_t matches[2];
	bool found = !regexec(regex, text, ARRAY_SIZE(matches), matches, 0);
	char group[64];

	*reading = found;
	if (!regex->re_nsub)
		return true;
	if (!found || matches[1].rm_so < 0)
		return false;
	snprintf(group, sizeof(group), "%.*s", (int)(matches[1].rm_eo - matches[1].rm_so),
		 text + matches[1].rm_so);
	return gator_read_number(gauge, group, reading);
}

static bool meminfo_field(const char *text, const char *field, uint64_t *bytes)
{
	size_t length = strlen(field);

	while (*text && strncmp(text, field, length))
		text = next_line(text);
	if (!*text || !nth_number(text + length, 0, bytes))
		return false;
	*bytes *= 1024;
	return true;
}

bool gator_read_meminfo(struct gator_gauge *gauge, const char *text, uint64_t *reading)
{
	uint64_t unused;

	if (gauge->probe->field)
		return meminfo_field(text, gauge->probe->field, reading);
	if (!meminfo_field(text, "MemTotal:", reading) || !meminfo_field(text, "MemFree:", &unused))
		return false;
	*reading -= unused;
	return true;
}

bool gator_read_resident(struct gator_gauge *gauge, const char *text, uint64_t *reading)
{
	(void)gauge;
	if (!nth_number(text, 1, reading))
		return false;
	*reading *= getpagesize();
	return true;
}

/* Errors are not for one CPU, x86 counts TLB shootdowns among its calls too, and MCP is a poll. */
static bool is_interrupt_row(const char *name)
{
	static const char *const others[] = { "ERR:", "MIS:", "TLB:", "MCP:" };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!strncasecmp(name, others[i], 4))
			return false;
	return true;
}

/* The heading names the CPUs that have a column; an offline one may have none. */
static void sum_columns(const char *text, struct gator_columns *columns)
{
	const char *rows = next_line(text);
	uint16_t cpus[GATOR_CPUS_MAX];
	size_t count = 0;
	uint64_t number;

	memset(columns, 0, sizeof(*columns));
	while ((text = memmem(text, rows - text, "CPU", 3))) {
		text += 3;
		if (!next_number(&text, &number) || number >= GATOR_CPUS_MAX ||
		    count == GATOR_CPUS_MAX)
			break;
		columns->present[number] = true;
		cpus[count++] = number;
	}
	for (text = rows; *text; text = next_line(text)) {
		text += strspn(text, " ");
		if (!is_interrupt_row(text))
			continue;
		text += strcspn(text, ":\n");
		text += *text == ':';
		for (size_t i = 0; i < count && next_number(&text, &number); i++)
			columns->sums[cpus[i]] += number;
	}
}

bool gator_read_interrupts(struct gator_gauge *gauge, const char *text, uint64_t *reading)
{
	struct gator_polled *file = gauge->file;
	uint32_t growth;

	if (!file->columns)
		file->columns = calloc(1, sizeof(*file->columns));
	if (!file->columns)
		return false;
	if (file->columns->round != file->round)
		sum_columns(text, file->columns);
	file->columns->round = file->round;
	if (!file->columns->present[gauge->cpu])
		return false;
	/* The kernel's counts wrap at 32 bits. The sum falls when a driver frees its interrupt. */
	growth = file->columns->sums[gauge->cpu] - gauge->sum;
	gauge->sum += growth;
	if (growth <= INT32_MAX)
		gauge->total += growth;
	*reading = gauge->total;
	return true;
}

/* Partitions, and devices on top of others, would count the same bytes again. */
static bool is_bottom_disk(const char *root, const char *name)
{
	char path[PATH_MAX];
	size_t entries = 0;
	DIR *slaves;
	int start = snprintf(path, sizeof(path), "%s/sys/block/", root);
	int end = snprintf(path, sizeof(path), "%s/sys/block/%s/slaves", root, name);

	if (end >= PATH_MAX)
		return false;
	end -= strlen("/slaves");
	for (int i = start; i < end; i++)
		if (path[i] == '/')
			path[i] = '!';
	slaves = opendir(path);
	if (!slaves) {
		path[end] = '\0';
		return !access(path, F_OK);
	}
	while (readdir(slaves))
		entries++;
	closedir(slaves);
	return entries <= 2;
}

static uint64_t growth_of(uint64_t before, uint64_t now)
{
	if (now >= before)
		return now - before;
	/* A 32-bit kernel's count has wrapped, or else the device is a new one of the same name. */
	if (sizeof(long) == 4 && before > INT32_MAX && before <= UINT32_MAX)
		return (uint32_t)(now - before);
	return now;
}

/* Lists keep their order, so the search starts at *hint, after the previous find. */
static const struct gator_device *find_device(const struct gator_gauge *gauge, const char *name,
					      size_t *hint)
{
	for (size_t i = 0; i < gauge->device_count; i++) {
		size_t index = (*hint + i) % gauge->device_count;

		if (!strcmp(gauge->devices[index].name, name)) {
			*hint = index + 1;
			return &gauge->devices[index];
		}
	}
	return NULL;
}

/* A line of /proc/diskstats has two numbers before the name; in /proc/net/dev a colon follows it.
 */
static bool read_device(const char *line, bool disk, uint32_t column, struct gator_device *device)
{
	uint64_t number;
	size_t length;

	for (int i = 0; disk && i < 2; i++)
		if (!next_number(&line, &number))
			return false;
	line += strspn(line, " ");
	length = strcspn(line, disk ? " \n" : ":\n");
	if (line[length] != (disk ? ' ' : ':'))
		return false;
	snprintf(device->name, sizeof(device->name), "%.*s", (int)length, line);
	return nth_number(line + length + 1, column, &device->count);
}

/* Adds up growth device by device, so that one that goes takes nothing from the total. */
static bool read_devices(struct gator_gauge *gauge, const char *text, bool disk, uint64_t *reading)
{
	struct gator_device *devices;
	size_t lines = 1;
	size_t count = 0;
	size_t hint = 0;

	for (const char *line = text; *line; line = next_line(line))
		lines++;
	devices = calloc(lines, sizeof(*devices));
	if (!devices)
		return false;
	for (const char *line = text; *line; line = next_line(line)) {
		struct gator_device *device = &devices[count];
		const struct gator_device *before;

		if (!read_device(line, disk, gauge->probe->column, device))
			continue;
		count++;
		before = find_device(gauge, device->name, &hint);
		device->counted = before ? before->counted :
					   !disk || is_bottom_disk(gauge->root, device->name);
		if (device->counted)
			gauge->total += growth_of(before ? before->count : 0, device->count);
	}
	free(gauge->devices);
	gauge->devices = devices;
	gauge->device_count = count;
	*reading = gauge->total * gauge->probe->scale;
	return true;
}

bool gator_read_network(struct gator_gauge *gauge, const char *text, uint64_t *reading)
{
	return read_devices(gauge, text, false, reading);
}

bool gator_read_disks(struct gator_gauge *gauge, const char *text, uint64_t *reading)
{
	return read_devices(gauge, text, true, reading);
}
