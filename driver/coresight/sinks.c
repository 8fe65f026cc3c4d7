// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Funnels, and the two kinds of sink with a RAM of their own: ETB10, and a TMC as ETB or ETF. */
#include "driver/coresight/component.h"

#define FUNNEL_CONTROL 0x000
#define FUNNEL_HOLD_MASK 0xf00
#define FUNNEL_HOLD 0x700

/* Both sinks have these. An ETB10's pointers count words, and a TMC's bytes. */
#define DEPTH 0x004
#define STATUS 0x00c
#define STATUS_WRAPPED 0x1
#define READ_DATA 0x010
#define READ_POINTER 0x014
#define WRITE_POINTER 0x018
#define TRIGGER_COUNT 0x01c
#define CONTROL 0x020
#define FFCR 0x304
#define FFCR_FLUSH BIT(6)
#define FFCR_STOP_AFTER_FLUSH BIT(12)

#define ETB_WRITE_DATA 0x024
#define ETB_FFSR 0x300
#define ETB_FFSR_STOPPED 0x2
#define ETB_FFCR_RUNNING 0x2001

#define TMC_STATUS_READY 0x4
#define TMC_MODE 0x028
#define TMC_MODE_CIRCULAR 0
#define TMC_FFCR_RUNNING 0x133
#define TMC_DEVID 0xfc8
#define TMC_IS_ETR(devid) (((devid) >> 6 & 3) == 1)
#define TMC_IS_256_BITS(devid) (((devid) >> 8 & 7) == 5)

/* More than any sink has; a larger figure is a wrong address. */
#define DEPTH_MAX (SZ_16M / 4)

int gator_funnel_take(struct gator_unit *unit)
{
	int result;

	gator_unit_unlock(unit);
	result = gator_unit_claim(unit);
	if (!result)
		gator_unit_change(unit, FUNNEL_CONTROL, FUNNEL_HOLD_MASK,
				  FUNNEL_HOLD | unit->ports);
	gator_unit_lock(unit);
	return result;
}

void gator_funnel_give_back(struct gator_unit *unit)
{
	gator_unit_unlock(unit);
	gator_unit_change(unit, FUNNEL_CONTROL, unit->ports, 0);
	gator_unit_disclaim(unit);
	gator_unit_lock(unit);
}

static bool is_tmc(const struct gator_unit *unit)
{
	return unit->kind == GATOR_UNIT_TMC;
}

static int await_ready(const struct gator_unit *unit)
{
	return gator_unit_await(unit, STATUS, TMC_STATUS_READY, TMC_STATUS_READY);
}

static int start(const struct gator_unit *unit)
{
	if (is_tmc(unit)) {
		int result = await_ready(unit);

		if (result)
			return result;
		gator_unit_write(unit, TMC_MODE, TMC_MODE_CIRCULAR);
	} else {
		gator_unit_write(unit, WRITE_POINTER, 0);
		gator_unit_write(unit, READ_POINTER, 0);
	}
	gator_unit_write(unit, TRIGGER_COUNT, 0);
	gator_unit_write(unit, FFCR, is_tmc(unit) ? TMC_FFCR_RUNNING : ETB_FFCR_RUNNING);
	gator_unit_write(unit, CONTROL, 1);
	return 0;
}

static int prepare(const struct gator_unit *unit)
{
	u32 depth = gator_unit_read(unit, DEPTH);

	if (is_tmc(unit) && TMC_IS_ETR(gator_unit_read(unit, TMC_DEVID)))
		return -ENODEV;
	if (!depth || depth > DEPTH_MAX)
		return -ERANGE;
	if (is_tmc(unit))
		return 0;
	gator_unit_write(unit, WRITE_POINTER, 0);
	while (depth--)
		gator_unit_write(unit, ETB_WRITE_DATA, 0);
	return 0;
}

int gator_sink_take(struct gator_unit *unit)
{
	int result;

	gator_unit_unlock(unit);
	result = gator_unit_claim(unit);
	if (!result) {
		result = prepare(unit) ?: start(unit);
		if (result)
			gator_unit_disclaim(unit);
	}
	gator_unit_lock(unit);
	return result;
}

/* A TMC is drained while it is still enabled, and an ETB10 once it is not. */
static int flush(const struct gator_unit *unit)
{
	int result;

	gator_unit_change(unit, FFCR, 0, FFCR_STOP_AFTER_FLUSH);
	gator_unit_change(unit, FFCR, 0, FFCR_FLUSH);
	result = gator_unit_await(unit, FFCR, FFCR_FLUSH, 0);
	if (result || is_tmc(unit))
		return result ?: await_ready(unit);
	gator_unit_write(unit, CONTROL, 0);
	return gator_unit_await(unit, ETB_FFSR, ETB_FFSR_STOPPED, ETB_FFSR_STOPPED);
}

static u32 pointer_unit(const struct gator_unit *unit)
{
	return is_tmc(unit) ? 1 : 4;
}

static void seek(struct gator_ram *ram, u32 position)
{
	gator_unit_write(ram->context, READ_POINTER, position / pointer_unit(ram->context));
}

static u32 next_word(struct gator_ram *ram)
{
	return gator_unit_read(ram->context, READ_DATA);
}

static int drain_ram(struct gator_unit *unit, struct gator_drain *drain)
{
	bool wide = is_tmc(unit) && TMC_IS_256_BITS(gator_unit_read(unit, TMC_DEVID));
	struct gator_ram ram = {
		.size = 4 * gator_unit_read(unit, DEPTH),
		.alignment = GATOR_TRACE_FRAME_SIZE << wide,
		.read = gator_unit_read(unit, READ_POINTER) * pointer_unit(unit),
		.write = gator_unit_read(unit, WRITE_POINTER) * pointer_unit(unit),
		.wrapped = gator_unit_read(unit, STATUS) & STATUS_WRAPPED,
		.seek = seek,
		.next = next_word,
		.context = unit,
	};

	return gator_drain(&ram, drain);
}

int gator_sink_empty(struct gator_unit *unit, struct gator_drain *drain, bool go_on)
{
	int result, restarted = 0;

	gator_unit_unlock(unit);
	result = flush(unit) ?: drain_ram(unit, drain);
	gator_unit_write(unit, CONTROL, 0);
	if (go_on)
		restarted = start(unit);
	else
		gator_unit_disclaim(unit);
	gator_unit_lock(unit);
	return result ?: restarted;
}
