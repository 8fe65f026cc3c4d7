// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/coresight/units.h"

#include <linux/of.h>

#include "driver/notices.h"

#define UNITS_MAX 512
#define FUNNEL_PORTS 8
#define NO_CPU UINT_MAX

DEFINE_MUTEX(gator_units_lock);
LIST_HEAD(gator_units);

static const char *const kind_names[GATOR_UNIT_KINDS] = {
	"etm4", "etm3", "system", "funnel", "wire", "etb10", "tmc",
};

struct gator_unit *gator_unit_find(const char *name)
{
	struct gator_unit *unit;

	list_for_each_entry(unit, &gator_units, link)
		if (!strcmp(unit->name, name))
			return unit;
	return NULL;
}

struct gator_unit *gator_unit_of_cpu(unsigned int cpu)
{
	struct gator_unit *unit;

	list_for_each_entry(unit, &gator_units, link)
		if (gator_unit_is_etm(unit) && unit->cpu == cpu)
			return unit;
	return NULL;
}

static const char *fault_of(const struct gator_unit *model)
{
	const struct gator_unit *unit;
	size_t count = 0;

	list_for_each_entry(unit, &gator_units, link) {
		if (++count == UNITS_MAX)
			return "there are too many units";
		if (model->address && unit->address == model->address)
			return "another unit has that address";
	}
	if (gator_unit_find(model->name))
		return "another unit has that name";
	if (gator_unit_has_registers(model) &&
	    (!model->address || !IS_ALIGNED(model->address, SZ_4K) ||
	     model->address != (phys_addr_t)model->address))
		return "it needs the address of its 4 KiB of registers";
	if (model->port >= FUNNEL_PORTS)
		return "a port is a number from 0 to 7";
	if (!gator_unit_is_etm(model))
		return NULL;
	if (model->cpu >= min_t(unsigned int, nr_cpu_ids, GATOR_CPUS_MAX))
		return "it needs cpu=N, with a CPU that exists";
	return gator_unit_of_cpu(model->cpu) ? "that CPU has a unit already" : NULL;
}

int gator_unit_add(const struct gator_unit *model)
{
	const char *fault = fault_of(model);
	struct gator_unit *unit;

	lockdep_assert_held(&gator_units_lock);
	if (fault)
		return gator_refuse(-EINVAL, "CoreSight unit %s: %s", model->name, fault);
	unit = kmemdup(model, sizeof(*model), GFP_KERNEL);
	if (!unit)
		return -ENOMEM;
	of_node_get(unit->node);
	list_add_tail(&unit->link, &gator_units);
	return 0;
}

static char *next_word(char **rest)
{
	*rest = *rest ? skip_spaces(*rest) : NULL;
	return *rest && **rest ? strsep(rest, " \t\r") : NULL;
}

static bool parse_word(struct gator_unit *unit, char *word)
{
	char *port;

	if (str_has_prefix(word, "cpu="))
		return !kstrtouint(word + 4, 10, &unit->cpu);
	if (!strcmp(word, "skip-power-up")) {
		unit->skip_power_up = true;
		return true;
	}
	if (!str_has_prefix(word, "to="))
		return str_has_prefix(word, "0x") && !kstrtou64(word, 16, &unit->address);
	port = word + 3;
	return strscpy(unit->next, strsep(&port, ":"), sizeof(unit->next)) > 0 &&
	       (!port || !kstrtouint(port, 10, &unit->port));
}

int gator_unit_parse(char *line)
{
	struct gator_unit unit = { .cpu = NO_CPU };
	char *name = next_word(&line);
	char *word = next_word(&line);
	int kind;

	if (!name || name[0] == '#')
		return 0;
	kind = word ? match_string(kind_names, GATOR_UNIT_KINDS, word) : -1;
	if (kind < 0 || strscpy(unit.name, name, sizeof(unit.name)) < 0)
		return gator_refuse(-EINVAL,
				    "CoreSight unit %.32s: a line is a short name, then one of "
				    "etm4, etm3, system, funnel, wire, etb10 and tmc",
				    name);
	unit.kind = kind;
	while ((word = next_word(&line)) && word[0] != '#')
		if (!parse_word(&unit, word))
			return gator_refuse(
				-EINVAL,
				"CoreSight unit %s: '%.32s' is none of 0xADDRESS, cpu=N, "
				"to=NAME[:PORT] and skip-power-up",
				name, word);
	return gator_unit_add(&unit);
}

void gator_unit_show(struct seq_file *file, const struct gator_unit *unit)
{
	seq_printf(file, "%s %s", unit->name, kind_names[unit->kind]);
	if (gator_unit_has_registers(unit))
		seq_printf(file, " 0x%llx", unit->address);
	if (gator_unit_is_etm(unit))
		seq_printf(file, " cpu=%u", unit->cpu);
	if (unit->next[0])
		seq_printf(file, " to=%s:%u", unit->next, unit->port);
	if (unit->skip_power_up)
		seq_puts(file, " skip-power-up");
	if (unit->id)
		seq_printf(file, " # ID 0x%02x", unit->id);
	seq_putc(file, '\n');
}

void gator_units_clear(void)
{
	struct gator_unit *unit, *next;

	list_for_each_entry_safe(unit, next, &gator_units, link) {
		list_del(&unit->link);
		of_node_put(unit->node);
		kfree(unit);
	}
}
