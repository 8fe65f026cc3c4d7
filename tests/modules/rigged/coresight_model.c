// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Takes the place of driver/coresight/bus.c: the registers of trace units, a funnel and a sink,
 * behind regmap. An access out of order is a kernel warning, which fails the test. Each flush of
 * the sink brings the next stretch of a real trace, under the IDs that the driver has programmed.
 */
#include <linux/kernel_read_file.h>
#include <linux/vmalloc.h>

#include "driver/coresight/bus.h"

#define CPUS 8
#define RECORDED_ID(cpu) (0x10 + (cpu))
#define REG(model, offset) ((model)->registers[(offset) / 4])
#define RULE(model, condition, text) \
	WARN_ONCE(!(condition), "CoreSight model: %s: %s\n", (model)->unit->name, text)

const bool gator_bus_simulated = true;

static char *trace;
module_param(trace, charp, 0600);
/* Where each flush's stretch of the file ends. */
static unsigned int cuts[4], cut_count;
module_param_array(cuts, uint, &cut_count, 0600);
static unsigned int ram_size;
module_param(ram_size, uint, 0600);
/* For each CPU: the options that the recording was made with, and three ID registers. */
static unsigned int recorded[4 * CPUS];
module_param_array(recorded, uint, NULL, 0600);
/* What a trace unit's ID register holds after a reset. */
static unsigned int reset_id;
module_param(reset_id, uint, 0600);
/* The addresses of a unit that a kernel driver has, and of one that a debugger has claimed. */
static unsigned long bound, debugged;
module_param(bound, ulong, 0600);
module_param(debugged, ulong, 0600);

struct model {
	struct gator_unit *unit;
	u32 registers[1024];
	u32 claims;
	bool unlocked;
	bool os_unlocked;
	bool running;
	/* A sink's. The pointers count bytes. */
	u8 *ram, *file;
	size_t file_size;
	u32 read, write, flushes;
	bool wrapped, flushed;
};

static struct model *sources[CPUS], *funnel, *sink;

static bool is_etm4(const struct model *model)
{
	return model->unit->kind == GATOR_UNIT_ETM4;
}

static bool is_tmc(const struct model *model)
{
	return model->unit->kind == GATOR_UNIT_TMC;
}

static u32 *id_register(struct model *model)
{
	return &REG(model, is_etm4(model) ? 0x040 : 0x200);
}

static void reset_source(struct model *model)
{
	const unsigned int *own = &recorded[4 * model->unit->cpu];

	memset(model->registers, 0, sizeof(model->registers));
	model->os_unlocked = false;
	*id_register(model) = reset_id ? reset_id + model->unit->cpu : 0;
	for (int i = 1; i < 4; i++)
		REG(model, (is_etm4(model) ? 0x1dc : 0x1e0) + 4 * i) = own[i];
	if (!is_etm4(model))
		REG(model, 0x000) = 0x401; /* powered down, programming */
}

/* An offline CPU's unit loses its state. */
static int lose_power(const char *text, const struct kernel_param *parameter)
{
	for (unsigned int cpu = 0; cpu < CPUS; cpu++) {
		if (!sources[cpu] || cpu_online(cpu))
			continue;
		RULE(sources[cpu], !sources[cpu]->running && !sources[cpu]->claims,
		     "offline in use");
		reset_source(sources[cpu]);
	}
	return 0;
}

static const struct kernel_param_ops lose_power_ops = { .set = lose_power };
module_param_cb(lose_power, &lose_power_ops, NULL, 0200);

static bool any_source_runs(void)
{
	for (int cpu = 0; cpu < CPUS; cpu++)
		if (sources[cpu] && sources[cpu]->running)
			return true;
	return false;
}

static void run_source(struct model *model, bool running)
{
	bool selects = is_etm4(model) ?
			       (REG(model, 0x080) & 0x2ff) == 0x201 :
			       REG(model, 0x020) == 0x6f && REG(model, 0x024) == 0x01000000;

	model->running = running;
	if (!running)
		return;
	RULE(model, sink && sink->running && !sink->flushed, "started before its sink");
	RULE(model, funnel && (REG(funnel, 0) & BIT(model->unit->port)), "its funnel port is shut");
	RULE(model, REG(model, 0x310) & 8, "started without asking to stay powered");
	RULE(model, selects && gator_trace_id_valid(*id_register(model)), "started unprogrammed");
}

static void check_source_access(struct model *model, unsigned int offset)
{
	RULE(model, raw_smp_processor_id() == model->unit->cpu, "touched from another CPU");
	RULE(model, offset >= 0x300 || model->os_unlocked, "touched under the OS lock");
}

static void write_source(struct model *model, unsigned int offset, u32 value)
{
	bool is_control = offset == (is_etm4(model) ? 0x004 : 0x000);

	RULE(model, is_control || offset == 0x310 || !model->running, "programmed while running");
	RULE(model, is_control || offset == 0x310 || is_etm4(model) || !(REG(model, 0) & 1),
	     "programmed while powered down");
	RULE(model, offset != 0x310 || (value & 8) || !model->running, "unpowered while running");
	REG(model, offset) = value;
	if (is_control)
		run_source(model, is_etm4(model) ? value & 1 : !(value & 0x401));
}

static u32 read_source(struct model *model, unsigned int offset)
{
	if (offset == 0x304)
		return model->os_unlocked ? 0x8 : 0xa;
	if (offset == (is_etm4(model) ? 0x00c : 0x010))
		return model->running ? 0 : 3;
	/* The options cannot be changed: the trace has been recorded already. */
	if (offset == (is_etm4(model) ? 0x010 : 0x000))
		return REG(model, offset) | recorded[4 * model->unit->cpu];
	return REG(model, offset);
}

static u8 reassign(u8 even)
{
	for (unsigned int cpu = 0; (even & 1) && cpu < CPUS; cpu++)
		if (sources[cpu] && even >> 1 == RECORDED_ID(cpu))
			return *id_register(sources[cpu]) << 1 | 1;
	return even;
}

static void flush(struct model *model)
{
	size_t at = model->flushes ? cuts[model->flushes - 1] : 0;

	RULE(model, !any_source_runs(), "flushed while a source runs");
	RULE(model, REG(model, 0x304) & BIT(12), "flushed without being told to stop");
	model->flushed = true;
	if (model->flushes == cut_count)
		return;
	for (; at < min_t(size_t, cuts[model->flushes], model->file_size); at++) {
		model->ram[model->write++] = at % 2 ? model->file[at] : reassign(model->file[at]);
		model->wrapped |= model->write == ram_size;
		model->write %= ram_size;
	}
	model->flushes++;
	if (is_tmc(model) && model->wrapped)
		model->read = model->write;
}

static void run_sink(struct model *model, bool running)
{
	RULE(model, running || !model->running || model->flushed, "stopped without a flush");
	model->running = running;
	if (!running)
		return;
	RULE(model, REG(model, 0x304) & 1, "started without the formatter");
	RULE(model, is_tmc(model) || (!model->read && !model->write), "started with old pointers");
	model->read = model->write = 0;
	model->wrapped = model->flushed = false;
}

static void write_sink(struct model *model, unsigned int offset, u32 value)
{
	u32 position = is_tmc(model) ? value : 4 * value;

	if (offset == 0x014 || offset == 0x018) {
		RULE(model, !model->running || model->flushed, "pointer moved while capturing");
		RULE(model, position < ram_size && !(position % 16), "pointer is not on a frame");
		*(offset == 0x014 ? &model->read : &model->write) = position % ram_size;
	} else if (offset == 0x304 && (value & BIT(6))) {
		flush(model);
	} else if (offset == 0x020) {
		run_sink(model, value & 1);
	} else {
		REG(model, offset) = value;
	}
}

static u32 read_sink(struct model *model, unsigned int offset)
{
	bool stopped = !model->running || model->flushed;
	u32 word;

	switch (offset) {
	case 0x004:
		return ram_size / 4;
	case 0x00c:
		return model->wrapped | (is_tmc(model) && stopped) << 2;
	case 0x010:
		RULE(model, model->flushed, "read without a flush");
		RULE(model, model->running == is_tmc(model), "read on the wrong side of disabling");
		memcpy(&word, model->ram + model->read, sizeof(word));
		model->read = (model->read + 4) % ram_size;
		return word;
	case 0x014:
	case 0x018:
		RULE(model, stopped, "pointer read while capturing");
		return (offset == 0x014 ? model->read : model->write) / (is_tmc(model) ? 1 : 4);
	case 0x300:
		return stopped << 1;
	case 0xfc8:
		return 2 << 6 | 4 << 8; /* an ETF, 128 bits wide */
	default:
		return REG(model, offset);
	}
}

static int read_register(void *context, unsigned int offset, unsigned int *value)
{
	struct model *model = context;

	if (gator_unit_is_etm(model->unit))
		check_source_access(model, offset);
	if (offset == 0xfa4)
		*value = model->claims;
	else if (gator_unit_is_etm(model->unit))
		*value = read_source(model, offset);
	else
		*value = model == sink ? read_sink(model, offset) : REG(model, offset);
	return 0;
}

static int write_register(void *context, unsigned int offset, unsigned int value)
{
	struct model *model = context;
	bool is_source = gator_unit_is_etm(model->unit);

	if (is_source)
		check_source_access(model, offset);
	RULE(model, offset == 0xfb0 || model->unlocked, "written while locked");
	if (offset == 0xfb0) {
		model->unlocked = value == 0xc5acce55;
	} else if (offset == 0xfa0 || offset == 0xfa4) {
		RULE(model, value == 2, "a claim tag that is not software's");
		RULE(model, offset == 0xfa4 ? !model->running : !model->claims,
		     "claim out of turn");
		model->claims = offset == 0xfa0 ? model->claims | value : model->claims & ~value;
	} else if (offset == 0x300 && is_source) {
		model->os_unlocked = !value;
	} else if (!RULE(model, model->claims == 2, "written without the claim")) {
		if (is_source)
			write_source(model, offset, value);
		else if (model == sink)
			write_sink(model, offset, value);
		else if (!RULE(model, !any_source_runs(), "changed while trace flows"))
			REG(model, offset) = value;
	}
	return 0;
}

static const struct regmap_config config = {
	.reg_bits = 12,
	.reg_stride = 4,
	.val_bits = 32,
	.reg_read = read_register,
	.reg_write = write_register,
	.disable_locking = true,
};

static struct model **place_of(const struct gator_unit *unit)
{
	if (gator_unit_is_etm(unit))
		return &sources[unit->cpu % CPUS];
	return gator_unit_is_sink(unit) ? &sink : &funnel;
}

int gator_bus_map(struct gator_unit *unit, const char **cause)
{
	struct model *model;

	*cause = "a kernel driver is bound to it";
	if (unit->address == bound)
		return -EBUSY;
	model = kzalloc(sizeof(*model), GFP_KERNEL | __GFP_NOFAIL);
	model->unit = unit;
	model->claims = unit->address == debugged;
	*place_of(unit) = model;
	if (gator_unit_is_etm(unit))
		reset_source(model);
	if (model == sink) {
		model->ram = vzalloc(ram_size);
		WARN_ON(kernel_read_file_from_path(strim(trace), 0, (void **)&model->file, INT_MAX,
						   &model->file_size, READING_FIRMWARE) < 0);
	}
	unit->map = regmap_init(NULL, NULL, model, &config);
	return PTR_ERR_OR_ZERO(unit->map);
}

void gator_bus_unmap(struct gator_unit *unit)
{
	struct model *model = *place_of(unit);

	RULE(model, !model->unlocked && !model->running && !(model->claims & 2), "left in use");
	RULE(model, model != funnel || !(REG(model, 0) & 0xff), "left open");
	*place_of(unit) = NULL;
	regmap_exit(unit->map);
	unit->map = NULL;
	vfree(model->ram);
	vfree(model->file);
	kfree(model);
}
