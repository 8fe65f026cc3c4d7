/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Access to the ARM11 performance monitor: p15, 0, Rd, c15, c12, op2. */
#ifndef GATOR_DRIVER_PMU_ARM11_REGISTERS_H
#define GATOR_DRIVER_PMU_ARM11_REGISTERS_H

#define arm11_read(op2)                                                                 \
	({                                                                              \
		uint32_t value;                                                         \
		asm volatile("mrc p15, 0, %0, c15, c12, %c1" : "=r"(value) : "i"(op2)); \
		value;                                                                  \
	})

#define arm11_write(op2, value) \
	asm volatile("mcr p15, 0, %0, c15, c12, %c1" : : "r"((uint32_t)(value)), "i"(op2))

#endif
