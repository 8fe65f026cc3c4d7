// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/fetch/vdso.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "daemon/arch.h"
#include "protocol/io.h"

#define VDSO_MAX (1U << 20)
#define ATTEMPTS_MAX 256

static bool is_compat(const char *name)
{
	return !strcmp(name, "[vdso32]");
}

static bool agent_is_compat(void)
{
	return sizeof(long) == 4 && gator_arch_of_kernel().wide;
}

/* The section headers come last. */
static void copy_own(struct gator_buffer *image)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number */
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (header)
		gator_buffer_append(image, header,
				    header->e_shoff +
					    (size_t)header->e_shnum * header->e_shentsize);
}

static void copy_from_process(struct gator_buffer *image, const struct gator_mapping *mapping)
{
	uint64_t size = mapping->end - mapping->start;
	char path[sizeof("/proc/4294967295/mem")];
	void *room = size >= SELFMAG && size <= VDSO_MAX ? gator_buffer_reserve(image, size) : NULL;
	int fd;

	snprintf(path, sizeof(path), "/proc/%" PRIu32 "/mem", mapping->pid);
	fd = room ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	if (fd < 0)
		return;
	if (pread(fd, room, size, (off_t)mapping->start) == (ssize_t)size &&
	    !memcmp(room, ELFMAG, SELFMAG))
		image->end = size;
	close(fd);
}

void gator_vdsos_note(struct gator_vdsos *vdsos, const struct gator_mapping *mapping)
{
	bool compat = is_compat(mapping->path);
	struct gator_buffer *image = &vdsos->images[compat];

	if (image->end || vdsos->attempts[compat] == ATTEMPTS_MAX)
		return;
	vdsos->attempts[compat]++;
	/* Our own is the same, and needs neither a living process nor the right to read one. */
	if (compat == agent_is_compat())
		copy_own(image);
	else
		copy_from_process(image, mapping);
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
