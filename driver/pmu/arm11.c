// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The register back end for ARM1136, ARM1156, ARM1176 and ARM11 MPCore. Its three 32-bit counters
 * run freely: they are never reset, and readings are subtracted.
 */
#include "driver/pmu/arm11_registers.h"
#include "driver/pmu/pmu.h"

#define CONTROL 0
#define CYCLES 1
#define COUNTER0 2
#define COUNTER1 3

#define CONTROL_ENABLE 0x1U
#define CONTROL_DIVIDE 0x8U
#define CONTROL_EVENT_SHIFT(counter) ((counter) ? 12 : 20)
/* Not the reset bits, which read unpredictably, the write-one-to-clear flags, or reserved bits. */
#define CONTROL_SETTINGS 0x0ffff879U
#define CONTROL_OVERFLOWS 0x700U

#define EVENTS(first, last) ((~0ULL >> (63 - (last))) & (~0ULL << (first)))

static uint64_t implemented_events(uint32_t cpuid)
{
	const uint64_t arm1136 =
		EVENTS(0x00, 0x07) | EVENTS(0x09, 0x0d) | EVENTS(0x0f, 0x12) | EVENTS(0x20, 0x22);

	switch (cpuid & 0xfff) {
	case 0xb02:
		return EVENTS(0x00, 0x14);
	case 0xb56:
		return (arm1136 & ~EVENTS(0x03, 0x04) & ~EVENTS(0x0f, 0x0f)) | EVENTS(0x13, 0x14) |
		       EVENTS(0x30, 0x38);
	case 0xb76:
		return arm1136 | EVENTS(0x23, 0x26);
	default:
		return arm1136;
	}
}

void gator_arm11_identify(struct gator_cluster *cluster)
{
	cluster->has_registers = true;
	cluster->slots = 2;
	cluster->event_max = 0xff;
	cluster->lacks[0] = ~implemented_events(cluster->type->cpuid);
}

static int arm11_open(struct gator_pmu *pmu)
{
	pmu->saved.control = arm11_read(CONTROL);
	return pmu->saved.control & CONTROL_ENABLE ? -EBUSY : 0;
}

static uint64_t read_cycles(const struct gator_tally *tally)
{
	(void)tally;
	return arm11_read(CYCLES);
}

static uint64_t read_counter(const struct gator_tally *tally)
{
	return tally->index ? arm11_read(COUNTER1) : arm11_read(COUNTER0);
}

static int arm11_claim(struct gator_pmu *pmu, struct gator_tally *tally)
{
	const struct gator_choice *choice = tally->choice;

	if (choice->period)
		return -EOPNOTSUPP;
	tally->mask = 0xffffffff;
	if (choice->kind == GATOR_KIND_CYCLES) {
		tally->read = read_cycles;
		tally->shift = choice->divide ? 6 : 0;
		return 0;
	}
	if (!gator_cluster_has_event(pmu->cluster, choice->event))
		return -EINVAL;
	tally->read = read_counter;
	return 0;
}

/* The control value for the claimed counters, stopped, with no interrupts. */
static uint32_t control_for(const struct gator_pmu *pmu)
{
	uint32_t control = 0;

	for (uint32_t i = 0; i < pmu->count; i++) {
		const struct gator_tally *tally = pmu->tallies[i];

		if (tally->choice->kind == GATOR_KIND_SLOT)
			control |= (uint32_t)tally->choice->event
				   << CONTROL_EVENT_SHIFT(tally->index);
		else if (tally->shift)
			control |= CONTROL_DIVIDE;
	}
	return control;
}

static void arm11_start(struct gator_pmu *pmu)
{
	arm11_write(CONTROL, control_for(pmu) | CONTROL_ENABLE);
}

static void arm11_stop(struct gator_pmu *pmu)
{
	arm11_write(CONTROL, control_for(pmu));
}

/* Clears the overflow flags that our counting raised, and leaves those that were there. */
static void arm11_reset(struct gator_pmu *pmu)
{
	uint32_t saved = pmu->saved.control;

	arm11_write(CONTROL, (saved & CONTROL_SETTINGS) | (~saved & CONTROL_OVERFLOWS));
}

const struct gator_pmu_ops gator_pmu_arm11 = {
	.open = arm11_open,
	.claim = arm11_claim,
	.start = arm11_start,
	.stop = arm11_stop,
	.reset = arm11_reset,
};
