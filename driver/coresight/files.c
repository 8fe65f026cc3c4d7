// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The folder coresight/ of gatorfs, and the counter that appears with the first trace unit. */
#include "driver/coresight/coresight.h"
#include "driver/coresight/session.h"
#include "driver/counters.h"
#include "driver/fs/gatorfs.h"

#define DESCRIPTION_MAX 32768

static bool offered;

static int offer_counter(void)
{
	int result = offered ? 0 : gator_counters_add(GATOR_KIND_TRACE_ID, GATOR_TRACE_COUNTER);

	offered = !result;
	return result;
}

static int offer_if_described(void)
{
	struct gator_unit *unit;

	list_for_each_entry(unit, &gator_units, link)
		if (gator_unit_is_etm(unit))
			return offer_counter();
	return 0;
}

static int show_units(struct seq_file *file, void *unused)
{
	struct gator_unit *unit;

	mutex_lock(&gator_units_lock);
	list_for_each_entry(unit, &gator_units, link)
		gator_unit_show(file, unit);
	mutex_unlock(&gator_units_lock);
	return 0;
}

/* As with any file, `>` starts afresh and `>>` adds. */
static int units_open(struct inode *inode, struct file *file)
{
	int result = 0;

	if (file->f_mode & FMODE_WRITE) {
		if (!capable(CAP_SYS_RAWIO))
			return -EPERM;
		mutex_lock(&gator_units_lock);
		if (gator_coresight_in_use())
			result = -EBUSY;
		else if (file->f_flags & O_TRUNC)
			gator_units_clear();
		mutex_unlock(&gator_units_lock);
	}
	return result ?: single_open(file, show_units, NULL);
}

/* A write holds whole lines. */
static ssize_t units_write(struct file *file, const char __user *data, size_t size,
			   loff_t *position)
{
	char *text = size <= DESCRIPTION_MAX ? memdup_user_nul(data, size) : ERR_PTR(-E2BIG);
	char *rest = text;
	int result;

	if (IS_ERR(text))
		return PTR_ERR(text);
	mutex_lock(&gator_units_lock);
	result = gator_coresight_in_use() ? -EBUSY : 0;
	while (!result && rest)
		result = gator_unit_parse(strsep(&rest, "\n"));
	result = result ?: offer_if_described();
	mutex_unlock(&gator_units_lock);
	kfree(text);
	return result ? result : (ssize_t)size;
}

static const struct file_operations units_operations = {
	.owner = THIS_MODULE,
	.open = units_open,
	.read = seq_read,
	.write = units_write,
	.release = single_release,
};

/* For a unit that the kernel drives. Even a 0 says that there is one. */
static int set_id(s64 *value, s64 id)
{
	unsigned int cpu;
	int result;

	if (id < 0 || id > GATOR_TRACE_ID_LAST)
		return -EINVAL;
	mutex_lock(&gator_units_lock);
	result = offer_counter();
	for_each_present_cpu(cpu) {
		const struct gator_unit *unit = gator_unit_of_cpu(cpu);

		if (value != per_cpu_ptr(&gator_trace_id, cpu))
			continue;
		if (unit && unit->map)
			result = -EBUSY;
		else
			gator_coresight_note_id(cpu, id);
	}
	mutex_unlock(&gator_units_lock);
	return result;
}

int gator_coresight_init(void)
{
	struct gatorfs_node *folder = gatorfs_add_folder(gatorfs_root(), "coresight");
	struct gatorfs_node *ids = gatorfs_add_folder(folder, "trace_id");
	int result = gatorfs_add_file(folder, "units", 0600, &units_operations);
	unsigned int cpu;

	for_each_present_cpu(cpu) {
		char name[12];

		snprintf(name, sizeof(name), "%u", cpu);
		result = result ?:
				  gatorfs_add_number(ids, name, per_cpu_ptr(&gator_trace_id, cpu),
						     set_id);
	}

	mutex_lock(&gator_units_lock);
	gator_units_from_device_tree();
	result = result ?: offer_if_described();
	mutex_unlock(&gator_units_lock);
	return result;
}

void gator_coresight_uninit(void)
{
	gator_units_clear();
}
