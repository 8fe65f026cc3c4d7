// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Whether gator.ko is in use, and why not. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "daemon/doctor/probes.h"

#define ABILITY "module"
#define BUILD_IT "make module KDIR=<this kernel's build tree>, then give gatord -m gator.ko"
#define VERMAGIC "vermagic="

bool gator_doctor_module_loaded(void)
{
	return !access("/sys/module/gator/initstate", F_OK);
}

/* The kernel release in the module's version magic; "" if the file has none. */
static void read_release(const char *path, char *release, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	const char *image = MAP_FAILED, *magic;
	struct stat status;

	release[0] = '\0';
	if (fd < 0)
		return;
	if (!fstat(fd, &status) && S_ISREG(status.st_mode))
		image = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (image == MAP_FAILED)
		return;
	magic = memmem(image, status.st_size, VERMAGIC, strlen(VERMAGIC));
	if (magic) {
		size_t left = image + status.st_size - magic - strlen(VERMAGIC);

		snprintf(release, size, "%.*s", (int)(left < size ? left : size - 1),
			 magic + strlen(VERMAGIC));
		release[strcspn(release, " ")] = '\0';
	}
	munmap((void *)image, status.st_size);
}

struct gator_finding gator_doctor_module(const struct gator_doctor_options *options)
{
	bool loaded = gator_doctor_module_loaded();
	struct utsname system;
	char release[sizeof(system.release)] = "";

	if (loaded && !options->module_error && !geteuid())
		return gator_finding(ABILITY, GATOR_VERDICT_OK, "", "gator.ko is loaded");
	if (access("/proc/modules", F_OK))
		return gator_finding(ABILITY, GATOR_VERDICT_MISSING,
				     "build the kernel with CONFIG_MODULES=y, or do with perf",
				     "the kernel was built without CONFIG_MODULES");

	uname(&system);
	if (options->module_path && !loaded)
		read_release(options->module_path, release, sizeof(release));
	if (release[0] && strcmp(release, system.release) != 0)
		return gator_finding(ABILITY, GATOR_VERDICT_MISSING, BUILD_IT,
				     "%s was built for another kernel: %s, and this is %s",
				     options->module_path, release, system.release);
	if (geteuid() && (loaded || options->module_path))
		return gator_finding(ABILITY, GATOR_VERDICT_MISSING,
				     "run as root (--sudo over ssh)", "only root can use gator.ko");
	if (options->module_error && (loaded || options->module_path))
		return gator_finding(ABILITY, GATOR_VERDICT_MISSING,
				     "see the kernel's log (dmesg); " BUILD_IT, "%s",
				     options->module_error);
	return gator_finding(ABILITY, GATOR_VERDICT_MISSING, "it is optional; " BUILD_IT,
			     "gator.ko is not loaded, so perf_event_open takes the samples");
}
