// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/summary.h"

#include <linux/utsname.h>

#include "driver/clusters.h"
#include "protocol/frame.h"

#define BEGIN_ROOM 32768
#define TEXT_SIZE 400

__printf(3, 4) static int add(struct gator_begin *begin, const char *name, const char *format, ...)
{
	char text[TEXT_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	return gator_begin_add(begin, BEGIN_ROOM, name, text);
}

static int add_attributes(struct gator_begin *begin, const struct gator_capture *capture)
{
	const struct new_utsname *name = utsname();
	/* Without high-resolution timers, a timer fires at most once a jiffy. */
	u32 period = max(capture->period, hrtimer_resolution);
	int result = add(begin, "uname", "%s %s %s %s %s GNU/Linux", name->sysname, name->nodename,
			 name->release, name->version, name->machine);

	result = result ?: add(begin, "PAGESIZE", "%lu", PAGE_SIZE);
	result = result ?: add(begin, "nosync", "%s", "");
	result = result ?: add(begin, GATOR_ATTRIBUTE_SOURCE, "module");
	result = result ?: add(begin, GATOR_ATTRIBUTE_SCOPE, "system");
	result = result ?:
			  add(begin, GATOR_ATTRIBUTE_RATE, "%lu",
			      capture->period ? NSEC_PER_SEC / period : 0);
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		result = result ?: add(begin, "preempt_rt_full", "%s", "");
	if (begin->flags & GATOR_BEGIN_LINK_REGISTER)
		result = result ?: add(begin, GATOR_ATTRIBUTE_LINK_REGISTER, "%s", "");
	if (capture->trigger)
		result = result ?:
				  add(begin, GATOR_ATTRIBUTE_TRIGGER, "%u/%lld",
				      capture->trigger->key, capture->trigger->period);
	return result;
}

static int add_keys(struct gator_begin *begin, const struct gator_capture *capture)
{
	int result = 0;

	for (u32 i = 0; capture->accounts && !result && i < GATOR_ACCOUNTS; i++)
		result = gator_begin_add_key(begin, BEGIN_ROOM, GATOR_ACCOUNT_KEY(i),
					     gator_account_names[i], -1);
	for (u32 i = 0; !result && i < capture->choice_count; i++) {
		const struct gator_choice *choice = &capture->choices[i];
		bool has_event =
			choice->kind <= GATOR_KIND_SLOT || choice->kind == GATOR_KIND_TRACEPOINT;

		if (choice->kind != GATOR_KIND_ACCOUNT)
			result = gator_begin_add_key(begin, BEGIN_ROOM, choice->key, choice->name,
						     has_event ? choice->event : -1);
	}
	return result;
}

static int push_begin(const struct gator_capture *capture, struct gator_sink *sink)
{
	struct gator_begin *begin = gator_alloc(BEGIN_ROOM);
	u64 elapsed = gator_clock() - capture->clock_base;
	int result;

	if (!begin)
		return -ENOMEM;
	gator_record_init(&begin->head, GATOR_RECORD_BEGIN, sizeof(*begin) + 1, 0,
			  capture->clock_base);
	begin->wall_clock = ktime_get_real_ns() - elapsed;
	begin->uptime = ktime_get_boottime_ns() - elapsed;
	begin->period = capture->period;
	if ((IS_ENABLED(CONFIG_ARM) || IS_ENABLED(CONFIG_ARM64)) && capture->frames > 1)
		begin->flags = GATOR_BEGIN_LINK_REGISTER;
	result = add_attributes(begin, capture);
	result = result ?: add_keys(begin, capture);
	result = result ?: gator_sink_put(sink, GATOR_STREAM_CONTROL, &begin->head);
	gator_free(begin);
	return result;
}

static int push_core(const struct gator_capture *capture, struct gator_sink *sink, unsigned int cpu)
{
	const struct gator_cluster *cluster = gator_cluster_of(cpu);
	union {
		struct gator_core core;
		char bytes[sizeof(struct gator_core) + 32];
	} record;

	if (!cluster || gator_cpuid_of(cpu) == GATOR_CPUID_UNKNOWN)
		return 0;
	gator_record_init(&record.core.head, GATOR_RECORD_CORE, sizeof(record), 0,
			  capture->clock_base);
	record.core.cpu = cpu;
	record.core.cpuid = gator_cpuid_of(cpu);
	strscpy_pad(record.bytes + sizeof(record.core), cluster->type->name,
		    sizeof(record) - sizeof(record.core));
	return gator_sink_put(sink, GATOR_STREAM_CONTROL, &record.core.head);
}

int gator_summary_push(const struct gator_capture *capture, struct gator_sink *sink)
{
	int result = push_begin(capture, sink);
	unsigned int cpu;

	for_each_present_cpu(cpu)
		result = result ?: push_core(capture, sink, cpu);
	return result ?: sink->advance(sink, capture->clock_base);
}
