// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Units from the standard CoreSight bindings. */
#include <linux/of.h>
#include <linux/of_address.h>
#include <linux/of_graph.h>

#include "driver/coresight/units.h"
#include "driver/notices.h"

static const struct {
	const char *compatible;
	enum gator_unit_kind kind;
} bindings[] = {
	{ "arm,coresight-etm4x", GATOR_UNIT_ETM4 },
	{ "arm,coresight-etm3x", GATOR_UNIT_ETM3 },
	{ "arm,coresight-dynamic-funnel", GATOR_UNIT_FUNNEL },
	{ "arm,coresight-static-funnel", GATOR_UNIT_WIRE },
	{ "arm,coresight-static-replicator", GATOR_UNIT_WIRE },
	{ "arm,coresight-etb10", GATOR_UNIT_ETB10 },
	{ "arm,coresight-tmc", GATOR_UNIT_TMC },
};

static bool is_known(const struct device_node *node)
{
	for (size_t i = 0; i < ARRAY_SIZE(bindings); i++)
		if (of_device_is_compatible(node, bindings[i].compatible))
			return true;
	return false;
}

/* Takes the output if it leads to a unit that we can drive. Drops the reference to @remote. */
static void try_output(struct gator_unit *unit, struct device_node *remote)
{
	/* The remote endpoint lies in UNIT/in-ports/port@N. */
	struct device_node *port = of_get_next_parent(remote);
	struct device_node *next = of_get_next_parent(of_get_parent(port));

	if (next && is_known(next) && !unit->next[0]) {
		strscpy(unit->next, of_node_full_name(next), sizeof(unit->next));
		of_property_read_u32(port, "reg", &unit->port);
	}
	of_node_put(next);
	of_node_put(port);
}

static void find_output(struct gator_unit *unit)
{
	struct device_node *ports = of_get_child_by_name(unit->node, "out-ports");
	struct device_node *endpoint;

	if (!ports)
		return;
	for_each_endpoint_of_node(ports, endpoint)
		try_output(unit, of_graph_get_remote_endpoint(endpoint));
	of_node_put(ports);
}

static void add_node(struct device_node *node, enum gator_unit_kind kind)
{
	struct gator_unit unit = { .kind = kind, .node = node };
	struct device_node *cpu = of_parse_phandle(node, "cpu", 0);
	struct resource registers;

	strscpy(unit.name, of_node_full_name(node), sizeof(unit.name));
	unit.cpu = cpu ? of_cpu_node_to_id(cpu) : -1;
	of_node_put(cpu);
	if (!of_address_to_resource(node, 0, &registers))
		unit.address = registers.start;
	unit.skip_power_up = of_property_read_bool(node, "qcom,skip-power-up");
	find_output(&unit);
	if (gator_unit_add(&unit))
		gator_notice("CoreSight: the device tree's %s cannot be used", unit.name);
}

void gator_units_from_device_tree(void)
{
	struct device_node *node;

	for (size_t i = 0; i < ARRAY_SIZE(bindings); i++)
		for_each_compatible_node(node, NULL, bindings[i].compatible)
			if (of_device_is_available(node))
				add_node(node, bindings[i].kind);
}
