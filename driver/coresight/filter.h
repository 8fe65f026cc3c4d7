/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The CPU's own switch for trace, TRFCR_EL1, which cores have from Armv8.4. */
#ifndef GATOR_DRIVER_CORESIGHT_FILTER_H
#define GATOR_DRIVER_CORESIGHT_FILTER_H

#ifdef CONFIG_ARM64

#include <asm/virt.h>

#define TRFCR_USER 0x1UL
#define TRFCR_KERNEL 0x2UL

#define gator_kernel_at_el2() is_kernel_in_hyp_mode()

static inline void gator_trace_filter(unsigned long allowed)
{
	if (read_sysreg(id_aa64dfr0_el1) >> 40 & 0xf)
		asm volatile("msr s3_0_c1_c2_1, %0" : : "r"(allowed));
	dsb(sy);
	isb();
}

static inline void gator_trace_allow(bool user_only)
{
	gator_trace_filter(user_only ? TRFCR_USER : TRFCR_USER | TRFCR_KERNEL);
}

static inline void gator_trace_forbid(void)
{
	gator_trace_filter(0);
	asm volatile("hint #18" : : : "memory"); /* tsb csync: what was traced has left the core */
}

#else

#define gator_kernel_at_el2() false
#define gator_trace_allow(user_only) mb()
#define gator_trace_forbid() mb()

#endif

#endif
