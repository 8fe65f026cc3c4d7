// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The events of a whole CPU die when it goes offline, and must be opened anew. Uevents tell of
 * that at once; a check each second finds what they leave out, such as a suspend.
 */
#include <linux/netlink.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/perf/capture.h"

#define UEVENT_GROUP_KERNEL 1

int gator_perf_open_uevents(void)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = UEVENT_GROUP_KERNEL };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
			NETLINK_KOBJECT_UEVENT);

	if (fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof(address))) {
		close(fd);
		return -1;
	}
	return fd;
}

/* A dead event's time has stood still since the last check. */
static bool has_died(struct gator_perf_cpu *cpu)
{
	struct gator_perf_reading reading = { 0 };
	uint64_t before = cpu->enabled;

	gator_perf_set_read(&cpu->sets[GATOR_PERF_TRACKER], &reading);
	cpu->enabled = reading.enabled;
	return reading.enabled == before;
}

static void take_down(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu)
{
	gator_perf_disable_events(cpu);
	gator_perf_read_counters(capture);
	gator_perf_convert(capture, cpu, UINT64_MAX);
	gator_perf_settle(capture, cpu, true);
	cpu->throttled_since = cpu->last_sample = 0;
	gator_perf_put_totals(capture, cpu, GATOR_TOTALS_STOP, gator_now());
	gator_perf_close_events(cpu);

	for (uint32_t i = 0; i < cpu->count; i++) {
		struct gator_perf_tally *tally = &cpu->tallies[i];

		tally->base = tally->total;
		tally->count = 0;
	}
	memset(cpu->lost_by, 0, sizeof(cpu->lost_by));
	cpu->running = 0;
	cpu->running_known = false;
	cpu->enabled = 0;
}

static void bring_up(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu)
{
	struct gator_error ignored;

	if (gator_perf_open_events(capture, cpu, -1, &ignored))
		return;
	gator_perf_put_totals(capture, cpu, GATOR_TOTALS_START, cpu->start_time);
	/* Whatever started there before this moment went unseen. */
	capture->losses++;
}

static void follow_uevent(struct gator_perf_capture *capture, const char *text, uint64_t now)
{
	unsigned int number;
	char action[8];

	if (!strncmp(text, "add@/module/", strlen("add@/module/"))) {
		gator_perf_output_select(&capture->output, GATOR_STREAM_SOURCE);
		gator_perf_describe_modules(&capture->output, now);
	}
	if (!capture->plan->system_wide ||
	    sscanf(text, "%7[a-z]@/devices/system/cpu/cpu%u", action, &number) != 2)
		return;
	gator_perf_for_each_cpu(cpu, capture) {
		if (cpu->number != number)
			continue;
		if (cpu->open && !strcmp(action, "offline"))
			take_down(capture, cpu);
		if (!cpu->open)
			bring_up(capture, cpu);
	}
}

void gator_perf_follow_changes(struct gator_perf_capture *capture, uint64_t now)
{
	char text[256];
	ssize_t length;

	while (capture->uevents >= 0 &&
	       (length = recv(capture->uevents, text, sizeof(text) - 1, 0)) > 0) {
		text[length] = '\0';
		follow_uevent(capture, text, gator_now());
	}
	if (!capture->plan->system_wide || now < capture->next_check)
		return;
	capture->next_check = now + GATOR_NS_PER_S;
	gator_perf_for_each_cpu(cpu, capture) {
		if (cpu->open && has_died(cpu))
			take_down(capture, cpu);
		if (!cpu->open)
			bring_up(capture, cpu);
	}
}
