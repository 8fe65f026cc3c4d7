// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Memory-mapped ETMv4, ETMv3 and PTM, set to trace every instruction. */
#include "driver/coresight/component.h"
#include "driver/coresight/filter.h"

#define OSLAR 0x300
#define OSLSR 0x304
#define OSLSR_LOCKED 0x2
#define PDCR 0x310
#define PDCR_POWER_UP 0x8
#define PDSR 0x314
#define AUTHSTATUS 0xfb8
#define ID_MASK 0x7f

#define TRCPRGCTLR 0x004
#define TRCSTATR 0x00c
#define TRCSTATR_IDLE 0x1
#define TRCSTATR_STABLE 0x2
#define TRCCONFIGR 0x010
#define TRCCONFIGR_CONTEXT_ID 0x40
#define TRCSTALLCTLR 0x02c
#define TRCSYNCPR 0x034
#define TRCTRACEIDR 0x040
#define TRCVICTLR 0x080
#define TRCVICTLR_ALWAYS 0x201
#define TRCVICTLR_NO_EL1 BIT(21)
#define TRCVICTLR_NO_EL2 BIT(22)
#define TRCVIPCSSCTLR 0x08c
#define TRCIDR8 0x180
#define TRCIDR0 0x1e0
#define TRCIDR2_CONTEXT_ID_SIZE GENMASK(9, 5)
#define TRCIDR3 0x1ec
#define TRCIDR3_STALL BIT(26)
#define TRCIDR4 0x1f0
#define TRCIDR4_COMPARATOR_INPUTS GENMASK(15, 12)

#define ETMCR 0x000
#define ETMCR_POWER_DOWN 0x1
#define ETMCR_PORT_SIZE (BIT(21) | GENMASK(6, 4))
#define ETMCR_PROGRAMMING BIT(10)
#define ETMCR_ENABLE BIT(11)
#define ETMTRIGGER 0x008
#define ETMSR 0x010
#define ETMSR_PROGRAMMING 0x2
#define ETMTSSCR 0x018
#define ETMTEEVR 0x020
#define ETMTECR1 0x024
#define ETMTECR1_EXCLUDE 0x01000000
#define ETMSYNCFR 0x1e0
#define ETMIDR 0x1e4
#define ETMCCER 0x1e8
#define ETMTSEVR 0x1f8
#define ETMTRACEIDR 0x200
#define ETM_EVENT_ALWAYS 0x6f
#define ETM_EVENT_NEVER 0x406f

static bool is_etm4(const struct gator_unit *unit)
{
	return unit->kind == GATOR_UNIT_ETM4;
}

/* Until the OS lock is open, the trace registers give bus errors. */
static void unlock(const struct gator_unit *unit)
{
	gator_unit_unlock(unit);
	if (!is_etm4(unit))
		gator_unit_read(unit, PDSR); /* clears the sticky power-down state */
	if (!is_etm4(unit) || (gator_unit_read(unit, OSLSR) & OSLSR_LOCKED))
		gator_unit_write(unit, OSLAR, 0);
}

static void save_registers(struct gator_unit *unit)
{
	u32 *saved = unit->registers;

	if (!is_etm4(unit)) {
		saved[GATOR_REGISTER_CONFIG] = gator_unit_read(unit, ETMCR) & ~ETMCR_PROGRAMMING;
		saved[GATOR_REGISTER_IDR0] = gator_unit_read(unit, ETMIDR);
		saved[GATOR_REGISTER_IDR1] = gator_unit_read(unit, ETMCCER);
		return;
	}
	saved[GATOR_REGISTER_CONFIG] = gator_unit_read(unit, TRCCONFIGR);
	for (int i = 0; i < 3; i++)
		saved[GATOR_REGISTER_IDR0 + i] = gator_unit_read(unit, TRCIDR0 + 4 * i);
	for (int i = 0; i < 6; i++)
		saved[GATOR_REGISTER_IDR8 + i] = gator_unit_read(unit, TRCIDR8 + 4 * i);
	saved[GATOR_REGISTER_AUTHSTATUS] = gator_unit_read(unit, AUTHSTATUS);
}

int gator_etm_inspect(struct gator_unit *unit)
{
	u32 id;

	unlock(unit);
	save_registers(unit);
	id = gator_unit_read(unit, is_etm4(unit) ? TRCTRACEIDR : ETMTRACEIDR);
	gator_unit_lock(unit);
	return id & ID_MASK;
}

static int pause(const struct gator_unit *unit)
{
	if (!is_etm4(unit)) {
		gator_unit_change(unit, ETMCR, 0, ETMCR_PROGRAMMING);
		return gator_unit_await(unit, ETMSR, ETMSR_PROGRAMMING, ETMSR_PROGRAMMING);
	}
	gator_trace_forbid();
	gator_unit_write(unit, TRCPRGCTLR, 0);
	return gator_unit_await(unit, TRCSTATR, TRCSTATR_IDLE | TRCSTATR_STABLE,
				TRCSTATR_IDLE | TRCSTATR_STABLE);
}

static void program_etm4(struct gator_unit *unit)
{
	/* Auxiliary, event, timestamp, cycle, broadcast, range and start/stop controls. */
	static const u16 cleared[] = { 0x018, 0x020, 0x024, 0x030, 0x038, 0x03c, 0x084, 0x088 };
	bool has_context_id = gator_unit_read(unit, TRCIDR0 + 8) & TRCIDR2_CONTEXT_ID_SIZE;
	u32 view = TRCVICTLR_ALWAYS;

	gator_unit_write(unit, TRCCONFIGR, has_context_id ? TRCCONFIGR_CONTEXT_ID : 0);
	for (size_t i = 0; i < ARRAY_SIZE(cleared); i++)
		gator_unit_write(unit, cleared[i], 0);
	if (gator_unit_read(unit, TRCIDR3) & TRCIDR3_STALL)
		gator_unit_write(unit, TRCSTALLCTLR, 0);
	if (gator_unit_read(unit, TRCIDR4) & TRCIDR4_COMPARATOR_INPUTS)
		gator_unit_write(unit, TRCVIPCSSCTLR, 0);
	gator_unit_write(unit, TRCSYNCPR, 0xc);
	gator_unit_write(unit, TRCTRACEIDR, unit->id);
	if (unit->user_only)
		view |= TRCVICTLR_NO_EL1;
	if (unit->user_only || !gator_kernel_at_el2())
		view |= TRCVICTLR_NO_EL2;
	gator_unit_write(unit, TRCVICTLR, view);
}

static void program_etm3(struct gator_unit *unit)
{
	gator_unit_change(unit, ETMCR, ~(u32)ETMCR_PORT_SIZE, ETMCR_PROGRAMMING | ETMCR_ENABLE);
	gator_unit_write(unit, ETMTEEVR, ETM_EVENT_ALWAYS);
	gator_unit_write(unit, ETMTECR1, ETMTECR1_EXCLUDE);
	gator_unit_write(unit, ETMTSSCR, 0);
	gator_unit_write(unit, ETMTRIGGER, ETM_EVENT_NEVER);
	gator_unit_write(unit, ETMTSEVR, ETM_EVENT_NEVER);
	gator_unit_write(unit, ETMSYNCFR, 0x400);
	gator_unit_write(unit, ETMTRACEIDR, unit->id);
}

static void set_power(const struct gator_unit *unit, bool on)
{
	if (!is_etm4(unit))
		gator_unit_change(unit, ETMCR, ETMCR_POWER_DOWN, on ? 0 : ETMCR_POWER_DOWN);
	if (!unit->skip_power_up)
		gator_unit_change(unit, PDCR, PDCR_POWER_UP, on ? PDCR_POWER_UP : 0);
}

int gator_etm_take(struct gator_unit *unit)
{
	int result;

	unlock(unit);
	result = gator_unit_claim(unit);
	if (result)
		goto lock;
	set_power(unit, true);
	result = pause(unit);
	if (result) {
		set_power(unit, false);
		gator_unit_disclaim(unit);
		goto lock;
	}
	if (is_etm4(unit))
		program_etm4(unit);
	else
		program_etm3(unit);
	save_registers(unit);
lock:
	gator_unit_lock(unit);
	return result;
}

int gator_etm_resume(struct gator_unit *unit)
{
	int result;

	gator_unit_unlock(unit);
	if (is_etm4(unit)) {
		gator_trace_allow(unit->user_only);
		gator_unit_write(unit, TRCPRGCTLR, 1);
		result = gator_unit_await(unit, TRCSTATR, TRCSTATR_IDLE, 0);
	} else {
		gator_unit_change(unit, ETMCR, ETMCR_PROGRAMMING, 0);
		result = gator_unit_await(unit, ETMSR, ETMSR_PROGRAMMING, 0);
	}
	gator_unit_lock(unit);
	return result;
}

int gator_etm_pause(struct gator_unit *unit)
{
	int result;

	gator_unit_unlock(unit);
	result = pause(unit);
	gator_unit_lock(unit);
	return result;
}

int gator_etm_give_back(struct gator_unit *unit)
{
	int result;

	gator_unit_unlock(unit);
	result = pause(unit);
	set_power(unit, false);
	gator_unit_disclaim(unit);
	gator_unit_lock(unit);
	return result;
}
