/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The CoreSight components that the user has described. The module never looks for any. */
#ifndef GATOR_DRIVER_CORESIGHT_UNITS_H
#define GATOR_DRIVER_CORESIGHT_UNITS_H

#include <linux/regmap.h>
#include <linux/seq_file.h>

#include "driver/coresight/ids.h"

#define GATOR_UNIT_NAME_SIZE 32

enum gator_unit_kind {
	GATOR_UNIT_ETM4,
	GATOR_UNIT_ETM3,   /* or PTM */
	GATOR_UNIT_SYSTEM, /* a source that the user programs; it gets an ID and an open path */
	GATOR_UNIT_FUNNEL,
	GATOR_UNIT_WIRE, /* a link without registers */
	GATOR_UNIT_ETB10,
	GATOR_UNIT_TMC,
	GATOR_UNIT_KINDS,
};

struct gator_unit {
	struct list_head link;
	char name[GATOR_UNIT_NAME_SIZE];
	enum gator_unit_kind kind;
	u64 address;
	unsigned int cpu;		 /* of a trace unit */
	char next[GATOR_UNIT_NAME_SIZE]; /* where its output goes */
	unsigned int port;		 /* the input of that */
	bool skip_power_up;		 /* TRCPDCR is not to be touched */
	struct device_node *node; /* for its clocks; NULL unless it is from the device tree */

	/* During a capture. */
	struct regmap *map;
	void *bus;			      /* what driver/coresight/bus.c keeps for it */
	struct gator_unit *sink;	      /* of a source */
	bool held;			      /* claimed by us */
	bool user_only;			      /* of a trace unit */
	unsigned int id;		      /* of a source */
	unsigned int ports;		      /* of a funnel: the inputs to open */
	struct gator_ids *ids;		      /* of a sink */
	u32 number;			      /* of a sink, in the records */
	bool follows;			      /* a sink has given trace before */
	u32 registers[GATOR_TRACE_REGISTERS]; /* of a trace unit */
};

/* Guards the list and every unit. It is taken inside the CPU hotplug lock. */
extern struct mutex gator_units_lock;
extern struct list_head gator_units;

static inline bool gator_unit_is_etm(const struct gator_unit *unit)
{
	return unit->kind <= GATOR_UNIT_ETM3;
}

static inline bool gator_unit_is_source(const struct gator_unit *unit)
{
	return unit->kind <= GATOR_UNIT_SYSTEM;
}

static inline bool gator_unit_is_sink(const struct gator_unit *unit)
{
	return unit->kind >= GATOR_UNIT_ETB10;
}

static inline bool gator_unit_has_registers(const struct gator_unit *unit)
{
	return unit->kind != GATOR_UNIT_SYSTEM && unit->kind != GATOR_UNIT_WIRE;
}

/* All of these want the lock held. Failures leave their cause with gator_refuse(). */

struct gator_unit *gator_unit_find(const char *name);
struct gator_unit *gator_unit_of_cpu(unsigned int cpu);
/* Adds a copy of @model. */
int gator_unit_add(const struct gator_unit *model);
/* Adds a unit from "NAME KIND [ADDRESS] [cpu=N] [to=NAME[:PORT]] [skip-power-up]". */
int gator_unit_parse(char *line);
/* Writes that line for @unit. */
void gator_unit_show(struct seq_file *file, const struct gator_unit *unit);
void gator_units_clear(void);

/* Adds the units of the device tree. It reads no register. */
void gator_units_from_device_tree(void);

#endif
