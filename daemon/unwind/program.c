// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The entries of .eh_frame come in link order, so the first ones describe the program's own code
 * even where a C library is linked in. A wrong guess costs bytes or cut stacks, never wrong ones.
 */
#include "daemon/unwind/program.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "protocol/record.h"

#define SECTIONS_MAX 128
#define TABLE_BYTES 8192
#define OWN_FUNCTIONS 3
/* An entry's length, its parent, the code's start and size, and the size of its extra data. */
#define ENTRY_HEAD 17

static bool read_at(int fd, void *data, size_t size, uint64_t offset)
{
	return pread(fd, data, size, (off_t)offset) == (ssize_t)size;
}

/* Returns whether the function sets up a frame, does without, or needs none: 1, 0 or -1. */
static int judge_function(int machine, const uint8_t *rules, size_t size)
{
	/* On arm64: x30 is saved, and x29 with it. */
	if (machine == EM_AARCH64)
		return memchr(rules, 0x80 + 30, size) ? !!memchr(rules, 0x80 + 29, size) : -1;
	/* On x86-64: rbp becomes the base; else the stack grows, though not as in the PLT. */
	if (memmem(rules, size, "\x0d\x06", 2) || memmem(rules, size, "\x0c\x06", 2))
		return 1;
	return memchr(rules, 0x0e, size) && !memmem(rules, size, "\x0f\x0b\x77", 3) ? 0 : -1;
}

static enum gator_build judge_table(int machine, const uint8_t *table, size_t size, bool dynamic)
{
	unsigned int count = 0, framed = 0;
	uint32_t head[2];

	for (size_t at = 0; size - at >= ENTRY_HEAD; at += 4 + head[0]) {
		size_t skip = ENTRY_HEAD + table[at + ENTRY_HEAD - 1];
		int verdict = -1;

		memcpy(head, table + at, sizeof(head));
		if (head[0] > size - at - 4 || (!dynamic && count == OWN_FUNCTIONS))
			break;
		if (head[1] && skip < 4 + head[0])
			verdict = judge_function(machine, table + at + skip, 4 + head[0] - skip);
		count += verdict >= 0;
		framed += verdict > 0;
	}
	if (!count)
		return GATOR_BUILD_UNKNOWN;
	return framed * 8 >= count * 7 ? GATOR_BUILD_FRAMED : GATOR_BUILD_FRAMELESS;
}

static enum gator_build judge_elf(int fd)
{
	Elf64_Shdr sections[SECTIONS_MAX];
	const Elf64_Shdr *frames = NULL;
	uint8_t table[TABLE_BYTES];
	bool dynamic = false;
	Elf64_Ehdr file;
	size_t size;

	if (!read_at(fd, &file, sizeof(file), 0) || memcmp(file.e_ident, ELFMAG, SELFMAG) != 0)
		return GATOR_BUILD_UNKNOWN;
	if (file.e_ident[EI_CLASS] == ELFCLASS32)
		return GATOR_BUILD_32_BIT;
	if (file.e_shnum > SECTIONS_MAX || file.e_shstrndx >= file.e_shnum ||
	    !read_at(fd, sections, file.e_shnum * sizeof(*sections), file.e_shoff))
		return GATOR_BUILD_UNKNOWN;
	for (size_t i = 0; i < file.e_shnum && !frames; i++) {
		char name[sizeof(".eh_frame")] = "";

		read_at(fd, name, sizeof(name),
			sections[file.e_shstrndx].sh_offset + sections[i].sh_name);
		dynamic |= !memcmp(name, ".interp", sizeof(".interp"));
		if (!memcmp(name, ".eh_frame", sizeof(name)))
			frames = &sections[i];
	}
	if (!frames)
		return GATOR_BUILD_UNKNOWN;
	size = frames->sh_size < sizeof(table) ? frames->sh_size : sizeof(table);
	return read_at(fd, table, size, frames->sh_offset) ?
		       judge_table(file.e_machine, table, size, dynamic) :
		       GATOR_BUILD_UNKNOWN;
}

static enum gator_build judge_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	enum gator_build build = judge_elf(fd);

	if (fd >= 0)
		close(fd);
	return build;
}

static enum gator_build judge_command(const char *name, const char *folder)
{
	const char *folders = getenv("PATH");
	char path[GATOR_PATH_MAX];

	if (strchr(name, '/')) {
		snprintf(path, sizeof(path), "%s/%s", name[0] == '/' ? "" : folder ?: ".", name);
		return judge_file(path);
	}
	while (folders && *folders) {
		int length = (int)strcspn(folders, ":");

		snprintf(path, sizeof(path), "%.*s/%s", length, folders, name);
		if (!access(path, X_OK))
			return judge_file(path);
		folders += length + (folders[length] == ':');
	}
	return GATOR_BUILD_UNKNOWN;
}

unsigned int gator_programs_judge(const struct gator_settings *settings)
{
	unsigned int builds = 0;

	if (settings->system_wide || settings->wait_process ||
	    !gator_settings_name_process(settings))
		builds |= GATOR_BUILD_UNKNOWN;
	if (settings->argc)
		builds |= judge_command(settings->argv[0], settings->folder);
	for (size_t i = 0; i < settings->pid_count; i++) {
		char path[32];

		snprintf(path, sizeof(path), "/proc/%d/exe", settings->pids[i]);
		builds |= judge_file(path);
	}
	return builds;
}
