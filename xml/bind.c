// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "xml/bind.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "xml/builtin.h"
#include "xml/choose.h"
#include "xml/pmu.h"

#define TRACEPOINT_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

/* From <linux/mount.h>, which clashes with some releases of the C library. */
#define MOUNT_CLOEXEC 1
#define MOUNT_CREATE 6

bool gator_is_slot(const struct gator_inventory *inventory, const char *name)
{
	return gator_slot_number(name) >= 0 &&
	       !gator_catalogue_find(&inventory->catalogue, name, GATOR_NO_EVENT);
}

int gator_check_event(const struct gator_inventory *inventory, const char *name, int64_t event,
		      struct gator_error *error)
{
	const struct gator_cluster *cluster = gator_inventory_cluster_of(inventory, name, NULL);
	const char *mnemonic;

	if (event < 0)
		return gator_fail(error, -EINVAL, "%s is a slot and needs an event, as in %s:0x8",
				  name, name);
	if (!cluster || gator_pmu_counts(cluster, event) ||
	    gator_catalogue_find(&inventory->catalogue, name, event))
		return 0;
	mnemonic = gator_pmu_mnemonic(cluster, event);
	return gator_fail(error, -ENODEV, "%s: this %s does not count event 0x%llx%s%s", name,
			  cluster->name, (unsigned long long)event, *mnemonic ? ", " : "",
			  mnemonic);
}

static bool can_interrupt(const struct gator_inventory *inventory, const char *name)
{
	const struct gator_builtin *builtin = gator_builtin_find(inventory, name);

	if (builtin)
		return builtin->samples;
	return gator_is_slot(inventory, name) || !strncmp(name, "PERF_COUNT_SW_", 14);
}

int gator_check_periods(const struct gator_selection *selection,
			const struct gator_inventory *inventory, struct gator_error *error)
{
	for (size_t i = 0; i < selection->count; i++) {
		const struct gator_counter *counter = &selection->counters[i];
		const struct gator_cluster *cluster;
		char labels[2][GATOR_NAME_SIZE];

		if (!counter->count)
			continue;
		gator_counter_label(counter, inventory, labels[0]);
		if (!can_interrupt(inventory, counter->name))
			return gator_fail(error, -EINVAL,
					  "%s cannot have a period: only PMU events, page faults, "
					  "migrations and tracepoints can take samples",
					  labels[0]);
		/* One event has a counter on each cluster, and so may several periods. */
		cluster = gator_inventory_cluster_of(inventory, counter->name, NULL);
		for (const struct gator_counter *other = selection->counters; other < counter;
		     other++) {
			const struct gator_cluster *others;

			if (!other->count)
				continue;
			others = gator_inventory_cluster_of(inventory, other->name, NULL);
			gator_counter_label(other, inventory, labels[1]);
			if (!cluster || !others || cluster == others ||
			    other->count != counter->count ||
			    (strcmp(labels[0], labels[1]) && other->event != counter->event))
				return gator_fail(
					error, -EINVAL,
					"%s and %s both have a period; only one counter can",
					labels[1], labels[0]);
		}
	}
	return 0;
}

bool gator_is_tracepoint_name(const char *text)
{
	size_t system = strspn(text, TRACEPOINT_CHARACTERS);
	const char *event;

	if (!system || text[system] != ':')
		return false;
	event = text + system + 1;
	return *event && !event[strspn(event, TRACEPOINT_CHARACTERS)];
}

/* A mount that belongs to no folder and goes with its descriptor. It needs root and Linux 5.2. */
static int mount_tracefs(void)
{
	int context = (int)syscall(SYS_fsopen, "tracefs", MOUNT_CLOEXEC);
	int root = -1;

	if (context < 0)
		return -1;
	if (!syscall(SYS_fsconfig, context, MOUNT_CREATE, NULL, NULL, 0))
		root = (int)syscall(SYS_fsmount, context, MOUNT_CLOEXEC, 0);
	close(context);
	return root;
}

static int open_tracefs_events(void)
{
	const int flags = O_PATH | O_DIRECTORY | O_CLOEXEC;
	int events = open("/sys/kernel/tracing/events", flags);
	int root;

	if (events < 0)
		events = open("/sys/kernel/debug/tracing/events", flags);
	if (events >= 0)
		return events;
	root = mount_tracefs();
	if (root < 0)
		return -1;
	events = openat(root, "events", flags);
	close(root);
	return events;
}

static int find_tracepoint(struct gator_counter *counter, struct gator_error *error)
{
	const char *name = counter->tracepoint;
	char path[GATOR_NAME_SIZE + 4];
	char id[24] = "";
	int status = 0;
	int events;
	int fd;

	if (!gator_is_tracepoint_name(name))
		return gator_fail(error, -EINVAL,
				  "'%s' is not a tracepoint such as sched:sched_wakeup", name);
	events = open_tracefs_events();
	if (events < 0)
		return gator_fail(error, -ENODEV,
				  "cannot count %s: tracefs is missing, or closed to this user",
				  name);
	snprintf(path, sizeof(path), "%s/id", name);
	path[strcspn(path, ":")] = '/';
	fd = openat(events, path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT)
		status = gator_fail(error, -ENODEV, "this kernel has no tracepoint %s", name);
	else if (fd < 0 || read(fd, id, sizeof(id) - 1) < 0)
		status = gator_fail_errno(error, "cannot read the id of tracepoint %s", name);
	if (fd >= 0)
		close(fd);
	close(events);
	counter->event = strtoll(id, NULL, 10);
	return status;
}

static int bind_event(struct gator_counter *counter, const struct gator_inventory *inventory,
		      struct gator_error *error)
{
	const struct gator_cluster *cluster;
	const char *suffix;

	if (!strncmp(counter->name, GATOR_TRACEPOINT_SET, strlen(GATOR_TRACEPOINT_SET)) &&
	    *counter->tracepoint)
		return find_tracepoint(counter, error);
	counter->tracepoint[0] = '\0';
	if (gator_is_slot(inventory, counter->name))
		return gator_check_event(inventory, counter->name, counter->event, error);
	cluster = gator_inventory_cluster_of(inventory, counter->name, &suffix);
	counter->event = GATOR_NO_EVENT;
	if (cluster && !strcmp(suffix, "ccnt"))
		counter->event = gator_core_cycle_event(cluster->family);
	return 0;
}

int gator_selection_bind(struct gator_selection *selection, const struct gator_inventory *inventory,
			 struct gator_error *error)
{
	size_t kept = 0;

	for (size_t i = 0; i < selection->count; i++) {
		struct gator_counter counter = selection->counters[i];
		const struct gator_offer *offer = gator_inventory_find(inventory, counter.name);
		int status;

		if (!offer || offer->absent || gator_is_account(counter.name))
			continue;
		snprintf(counter.name, sizeof(counter.name), "%s", offer->name);
		counter.key = 0;
		counter.estimated = false;
		status = bind_event(&counter, inventory, error);
		if (status && !counter.optional)
			return status;
		if (!status)
			selection->counters[kept++] = counter;
	}
	selection->count = kept;
	return gator_check_periods(selection, inventory, error);
}
