// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/fetch/vdso.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "protocol/io.h"

#define VDSO_MAX (1U << 20)
#define ATTEMPTS_MAX 256

static bool is_compat(const char *name)
{
	return !strcmp(name, "[vdso32]");
}

static bool agent_is_compat(void)
{
	struct utsname system;

	return sizeof(long) == 4 && !uname(&system) && strstr(system.machine, "64");
}

static bool copy_memory(const char *process, uint64_t start, void *image, size_t size)
{
	char path[sizeof("/proc/4294967295/mem")];
	bool copied;
	int fd;

	snprintf(path, sizeof(path), "/proc/%s/mem", process);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	copied = pread(fd, image, size, (off_t)start) == (ssize_t)size;
	close(fd);
	return copied && !memcmp(image, ELFMAG, SELFMAG);
}

void gator_vdsos_note(struct gator_vdsos *vdsos, const struct gator_mapping *mapping)
{
	bool compat = is_compat(mapping->path);
	struct gator_buffer *image = &vdsos->images[compat];
	uint64_t size = mapping->end - mapping->start;
	uint64_t start = mapping->start;
	char process[sizeof("4294967295")] = "self";
	void *room;

	if (image->end || size < SELFMAG || size > VDSO_MAX ||
	    vdsos->attempts[compat] == ATTEMPTS_MAX)
		return;
	vdsos->attempts[compat]++;
	/* Our own copy is the same, and needs neither a living process nor the right to read one.
	 */
	if (compat == agent_is_compat())
		start = getauxval(AT_SYSINFO_EHDR);
	else
		snprintf(process, sizeof(process), "%" PRIu32, mapping->pid);
	room = gator_buffer_reserve(image, size);
	if (room && copy_memory(process, start, room, size))
		image->end = size;
}

int gator_vdsos_open(const struct gator_vdsos *vdsos, const char *name, struct gator_error *error)
{
	const struct gator_buffer *image = &vdsos->images[is_compat(name)];
	int result;
	int fd;

	if (!image->end)
		return gator_fail(error, -ENOENT, "no process that had it could be read");
	fd = memfd_create("vdso", MFD_CLOEXEC);
	if (fd >= 0 && !gator_write_all(fd, image->data, image->end))
		return fd;
	result = gator_fail_errno(error, "the agent cannot copy it");
	if (fd >= 0)
		close(fd);
	return result;
}

void gator_vdsos_clear(struct gator_vdsos *vdsos)
{
	for (size_t i = 0; i < ARRAY_SIZE(vdsos->images); i++)
		gator_buffer_clear(&vdsos->images[i]);
}
