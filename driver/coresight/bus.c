// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/coresight/bus.h"

#include <linux/clk.h>
#include <linux/io.h>
#include <linux/ioport.h>
#include <linux/of.h>

#define UNIT_SIZE SZ_4K
#define CLOCKS 2 /* of the registers, and of the trace bus */

struct window {
	void __iomem *base;
	struct clk *clocks[CLOCKS];
};

const bool gator_bus_simulated;

static int read_register(void *context, unsigned int offset, unsigned int *value)
{
	*value = readl_relaxed(((struct window *)context)->base + offset);
	return 0;
}

static int write_register(void *context, unsigned int offset, unsigned int value)
{
	writel_relaxed(value, ((struct window *)context)->base + offset);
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

static int start_clocks(struct window *window, struct device_node *node)
{
	for (int i = 0;
	     node && i < min(of_count_phandle_with_args(node, "clocks", "#clock-cells"), CLOCKS);
	     i++) {
		struct clk *clock = of_clk_get(node, i);
		int result = IS_ERR(clock) ? PTR_ERR(clock) : clk_prepare_enable(clock);

		if (result) {
			if (!IS_ERR(clock))
				clk_put(clock);
			return result;
		}
		window->clocks[i] = clock;
	}
	return 0;
}

void gator_bus_unmap(struct gator_unit *unit)
{
	struct window *window = unit->bus;

	if (unit->map)
		regmap_exit(unit->map);
	if (window->base)
		iounmap(window->base);
	for (int i = 0; i < CLOCKS && window->clocks[i]; i++) {
		clk_disable_unprepare(window->clocks[i]);
		clk_put(window->clocks[i]);
	}
	kfree(window);
	release_mem_region(unit->address, UNIT_SIZE);
	unit->map = NULL;
}

static int open_window(struct gator_unit *unit, struct window *window, const char **cause)
{
	struct regmap *map;

	/* Touching a unit that has no power can hang the bus. */
	*cause = "only the kernel's driver can switch its power domain on";
	if (unit->node && of_find_property(unit->node, "power-domains", NULL))
		return -EOPNOTSUPP;
	*cause = "its clock does not start";
	if (start_clocks(window, unit->node))
		return -EIO;
	*cause = "its registers cannot be mapped";
	window->base = ioremap(unit->address, UNIT_SIZE);
	map = window->base ? regmap_init(NULL, NULL, window, &config) : ERR_PTR(-ENOMEM);
	if (IS_ERR(map))
		return PTR_ERR(map);
	unit->map = map;
	return 0;
}

int gator_bus_map(struct gator_unit *unit, const char **cause)
{
	int result;

	/* A bound driver holds the region even when it holds no claim tag. */
	*cause = "a kernel driver is bound to it";
	if (!request_mem_region(unit->address, UNIT_SIZE, KBUILD_MODNAME))
		return -EBUSY;
	*cause = "there is no memory";
	unit->bus = kzalloc(sizeof(struct window), GFP_KERNEL);
	if (!unit->bus) {
		release_mem_region(unit->address, UNIT_SIZE);
		return -ENOMEM;
	}
	result = open_window(unit, unit->bus, cause);
	if (result)
		gator_bus_unmap(unit);
	return result;
}
