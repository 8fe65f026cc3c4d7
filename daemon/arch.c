// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/arch.h"

#include <sys/utsname.h>

static enum gator_pmu_family family_of(const char *machine)
{
	/* An arm64 kernel calls itself armv8l under the 32-bit personality. */
	if (!strncmp(machine, "aarch64", 7) || !strncmp(machine, "armv8", 5))
		return GATOR_PMU_ARMV8;
	if (!strncmp(machine, "armv6", 5))
		return GATOR_PMU_ARM11;
	return strncmp(machine, "arm", 3) ? GATOR_PMU_GENERIC : GATOR_PMU_ARMV7;
}

struct gator_arch gator_arch_of_kernel(void)
{
	struct gator_arch kernel;
	struct utsname system;

	uname(&system);
	kernel.family = family_of(system.machine);
	kernel.x86 = strstr(system.machine, "86");
	kernel.wide = sizeof(long) == 8 || kernel.family == GATOR_PMU_ARMV8 ||
		      strstr(system.machine, "64");
	return kernel;
}
