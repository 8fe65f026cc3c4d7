// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/perf/files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

ssize_t gator_perf_read_text(char *text, size_t size, const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;
	ssize_t length;
	int fd;

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);

	text[0] = '\0';
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	length = read(fd, text, size - 1);
	if (length < 0)
		length = -errno;
	close(fd);
	if (length > 0 && text[length - 1] == '\n')
		length--;
	if (length >= 0)
		text[length] = '\0';
	return length;
}

long gator_perf_sysctl(const char *name, long fallback)
{
	char text[32];

	if (gator_perf_read_text(text, sizeof(text), "/proc/sys/kernel/%s", name) <= 0)
		return fallback;
	return strtol(text, NULL, 10);
}

void gator_perf_parse_cpus(const char *text, cpu_set_t *cpus)
{
	CPU_ZERO(cpus);
	while (*text >= '0' && *text <= '9') {
		char *end;
		unsigned long first = strtoul(text, &end, 10);
		unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;

		for (; first <= last && first < CPU_SETSIZE; first++)
			CPU_SET(first, cpus);
		text = end + (*end == ',');
	}
}

pid_t gator_perf_next_id(DIR *folder)
{
	const struct dirent *entry;

	while ((entry = readdir(folder)))
		if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9')
			return (pid_t)strtol(entry->d_name, NULL, 10);
	return 0;
}
