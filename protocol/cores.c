// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/cores.h"

#define ARM11(part, name, prefix)                                         \
	{                                                                 \
		0x41000 | (part), GATOR_PMU_ARM11, 2, name, "ARM_" prefix \
	}
#define V7(part, slots, name, prefix)                                           \
	{                                                                       \
		0x41000 | (part), GATOR_PMU_ARMV7, slots, name, "ARMv7_" prefix \
	}
#define V8(part, slots, name, prefix)                                           \
	{                                                                       \
		0x41000 | (part), GATOR_PMU_ARMV8, slots, name, "ARMv8_" prefix \
	}
#define V9(part, slots, name, prefix)                                           \
	{                                                                       \
		0x41000 | (part), GATOR_PMU_ARMV8, slots, name, "ARMv9_" prefix \
	}

/* The prefixes are fixed by the protocol: Arm's tools know a cluster by them. */
static const struct gator_core_type cores[] = {
	ARM11(0xb02, "ARM11MPCore", "ARM11MPCore"),
	ARM11(0xb36, "ARM1136", "ARM11"),
	ARM11(0xb56, "ARM1156", "ARM11"),
	ARM11(0xb76, "ARM1176", "ARM11"),
	V7(0xc05, 2, "Cortex-A5", "Cortex_A5"),
	V7(0xc07, 4, "Cortex-A7", "Cortex_A7"),
	V7(0xc08, 4, "Cortex-A8", "Cortex_A8"),
	V7(0xc09, 6, "Cortex-A9", "Cortex_A9"),
	V7(0xc0d, 6, "Cortex-A12", "Cortex_A17"),
	V7(0xc0e, 6, "Cortex-A17", "Cortex_A17"),
	V7(0xc0f, 6, "Cortex-A15", "Cortex_A15"),
	V8(0xd01, 6, "Cortex-A32", "Cortex_A32"),
	V8(0xd02, 6, "Cortex-A34", "Cortex_A34"),
	V8(0xd03, 6, "Cortex-A53", "Cortex_A53"),
	V8(0xd04, 6, "Cortex-A35", "Cortex_A35"),
	V8(0xd05, 6, "Cortex-A55", "Cortex_A55"),
	V8(0xd06, 6, "Cortex-A65", "Cortex_A65AE"),
	V8(0xd07, 6, "Cortex-A57", "Cortex_A57"),
	V8(0xd08, 6, "Cortex-A72", "Cortex_A72"),
	V8(0xd09, 6, "Cortex-A73", "Cortex_A73"),
	V8(0xd0a, 6, "Cortex-A75", "Cortex_A75"),
	V8(0xd0b, 6, "Cortex-A76", "Cortex_A76"),
	V8(0xd0c, 6, "Neoverse-N1", "Neoverse_N1"),
	V8(0xd0d, 6, "Cortex-A77", "Cortex_A77"),
	V8(0xd0e, 6, "Cortex-A76AE", "Cortex_A76"),
	V8(0xd40, 6, "Neoverse-V1", "Neoverse_V1"),
	V8(0xd41, 6, "Cortex-A78", "Cortex_A78"),
	V8(0xd42, 6, "Cortex-A78AE", "Cortex_A78"),
	V8(0xd43, 6, "Cortex-A65AE", "Cortex_A65AE"),
	V8(0xd44, 6, "Cortex-X1", "Cortex_X1"),
	V8(0xd46, 6, "Cortex-A510", "Cortex_A510"),
	V8(0xd47, 6, "Cortex-A710", "Cortex_A710"),
	V8(0xd48, 6, "Cortex-X2", "Cortex_X2"),
	V8(0xd49, 6, "Neoverse-N2", "Neoverse_N2"),
	V8(0xd4a, 6, "Neoverse-E1", "Neoverse_E1"),
	V8(0xd4b, 6, "Cortex-A78C", "Cortex_A78"),
	V8(0xd4c, 6, "Cortex-X1C", "Cortex_X1"),
	V9(0xd4d, 6, "Cortex-A715", "Cortex_A715"),
	V9(0xd4e, 6, "Cortex-X3", "Cortex_X3"),
	V9(0xd4f, 6, "Neoverse-V2", "Neoverse_V2"),
	V9(0xd80, 6, "Cortex-A520", "Cortex_A520"),
	V9(0xd81, 6, "Cortex-A720", "Cortex_A720"),
	V9(0xd82, 6, "Cortex-X4", "Cortex_X4"),
	V9(0xd83, 6, "Neoverse-V3AE", "Neoverse_V3"),
	V9(0xd84, 6, "Neoverse-V3", "Neoverse_V3"),
	V9(0xd85, 6, "Cortex-X925", "Cortex_X925"),
	V9(0xd87, 6, "Cortex-A725", "Cortex_A725"),
	V9(0xd88, 6, "Cortex-A520AE", "Cortex_A520"),
	V9(0xd89, 6, "Cortex-A720AE", "Cortex_A720"),
	V9(0xd8a, 20, "C1-Nano", "C1_Nano"),
	V9(0xd8b, 31, "C1-Pro", "C1_Pro"),
	V9(0xd8c, 31, "C1-Ultra", "C1_Ultra"),
	V9(0xd8e, 6, "Neoverse-N3", "Neoverse_N3"),
	V9(0xd90, 31, "C1-Premium", "C1_Premium"),
};

static const struct gator_core_type unknown[] = {
	[GATOR_PMU_ARM11] = { GATOR_CPUID_UNKNOWN, GATOR_PMU_ARM11, 2, "Other", "Other" },
	[GATOR_PMU_ARMV7] = { GATOR_CPUID_UNKNOWN, GATOR_PMU_ARMV7, 6, "Other", "Other" },
	[GATOR_PMU_ARMV8] = { GATOR_CPUID_UNKNOWN, GATOR_PMU_ARMV8, 6, "Other", "Other" },
	[GATOR_PMU_GENERIC] = { GATOR_CPUID_UNKNOWN, GATOR_PMU_GENERIC, 6, "CPU", "Perf_Hardware" },
};

const struct gator_core_type *gator_core_at(size_t index)
{
	return index < ARRAY_SIZE(cores) ? &cores[index] : NULL;
}

const struct gator_core_type *gator_core_find(uint32_t cpuid, enum gator_pmu_family fallback)
{
	for (size_t i = 0; i < ARRAY_SIZE(cores); i++)
		if (cores[i].cpuid == cpuid)
			return &cores[i];
	return &unknown[fallback];
}
