// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/modules.h"

#include "driver/backlog.h"
#include "driver/cpu.h"

#define MODULES_MAX 1024

union module_record {
	struct gator_mapping mapping;
	u8 bytes[ALIGN(sizeof(struct gator_mapping) + MODULE_NAME_LEN, 8)];
};

static bool describe(union module_record *record, const struct module *module, u64 time)
{
	struct gator_mapping *mapping = &record->mapping;
	size_t length = strnlen(module->name, MODULE_NAME_LEN - 1);

	memset(record, 0, sizeof(*record));
	gator_record_init(&mapping->head, GATOR_RECORD_MAPPING, sizeof(*mapping) + length + 1, 0,
			  time);
	mapping->kind = GATOR_MAPPING_MODULE;
	mapping->start = (unsigned long)gator_module_text(module);
	mapping->end = mapping->start + gator_module_text_size(module);
	memcpy(record->bytes + sizeof(*mapping), module->name, length);
	return mapping->end > mapping->start;
}

static void report(const union module_record *record)
{
	if (gator_backlog_add(record, gator_record_size(&record->mapping.head)))
		gator_cpu_count_lost_event();
}

static int on_module(struct notifier_block *block, unsigned long state, void *module)
{
	union module_record record;

	if (state == MODULE_STATE_COMING && describe(&record, module, gator_clock()))
		report(&record);
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = on_module };

/* The list of modules is not exported, but each is in the set behind /sys/module. */
static int report_loaded(u64 time)
{
	struct kset *set = THIS_MODULE->mkobj.kobj.kset;
	union module_record *records;
	struct kobject *object;
	size_t count = 0;

	if (!set)
		return 0;
	records = kvmalloc_array(MODULES_MAX, sizeof(*records), GFP_KERNEL);
	if (!records)
		return -ENOMEM;

	/* A module leaves the set before its memory is freed. Built-in code has no module. */
	spin_lock(&set->list_lock);
	list_for_each_entry(object, &set->list, entry) {
		const struct module *module =
			container_of(object, struct module_kobject, kobj)->mod;

		if (module && count < MODULES_MAX)
			count += describe(&records[count], module, time);
	}
	spin_unlock(&set->list_lock);

	for (size_t i = 0; i < count; i++)
		report(&records[i]);
	kvfree(records);
	return 0;
}

int gator_modules_start(struct gator_capture *capture)
{
	int result = register_module_notifier(&notifier);

	if (result)
		return result;
	result = report_loaded(capture->clock_base);
	if (result)
		unregister_module_notifier(&notifier);
	return result;
}

void gator_modules_stop(struct gator_capture *capture)
{
	unregister_module_notifier(&notifier);
}
