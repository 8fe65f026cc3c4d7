/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the running kernel was built for. A 32-bit gatord may run on a 64-bit one. */
#ifndef GATOR_DAEMON_ARCH_H
#define GATOR_DAEMON_ARCH_H

#include "protocol/cores.h"

struct gator_arch {
	enum gator_pmu_family family; /* to expect of a core that is not in the table */
	bool x86;
	bool wide; /* 64 bits */
};

struct gator_arch gator_arch_of_kernel(void);

#endif
