// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/probes.h"

#include <linux/tracepoint.h>

#include "driver/notices.h"

#ifdef CONFIG_TRACEPOINTS
static void match(struct tracepoint *tracepoint, void *data)
{
	struct gator_probe *probe = data;

	if (!probe->attached && !strcmp(tracepoint->name, probe->name))
		probe->attached = tracepoint;
}
#endif

static struct tracepoint *find(const char *name)
{
	struct gator_probe probe = { .name = name };

#ifdef CONFIG_TRACEPOINTS
	for_each_kernel_tracepoint(match, &probe);
#endif
	return probe.attached;
}

bool gator_probe_exists(const char *name)
{
	return find(name);
}

int gator_probes_attach(struct gator_probe *probes, size_t count)
{
	for (size_t i = 0; IS_ENABLED(CONFIG_TRACEPOINTS) && i < count; i++) {
		struct tracepoint *tracepoint = find(probes[i].name);
		int result = tracepoint ? tracepoint_probe_register(tracepoint, probes[i].function,
								    NULL) :
					  0;

		if (result) {
			gator_probes_detach(probes, i);
			return gator_refuse(result, "cannot attach to the tracepoint %s",
					    probes[i].name);
		}
		probes[i].attached = tracepoint;
	}
	return 0;
}

void gator_probes_detach(struct gator_probe *probes, size_t count)
{
	for (size_t i = 0; IS_ENABLED(CONFIG_TRACEPOINTS) && i < count; i++) {
		if (probes[i].attached)
			tracepoint_probe_unregister(probes[i].attached, probes[i].function, NULL);
		probes[i].attached = NULL;
	}
}

void gator_probes_uninit(void)
{
	tracepoint_synchronize_unregister();
}
