// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A capture's use of the trace units. A unit is touched only on its own CPU, while that is online
 * and kept from deep idle, since otherwise it may have no power.
 */
#include "driver/coresight/session.h"

#include <linux/cpu.h>
#include <linux/pm_qos.h>

#include "driver/backlog.h"
#include "driver/clusters.h"
#include "driver/coresight/bus.h"
#include "driver/coresight/component.h"
#include "driver/coresight/coresight.h"
#include "driver/coresight/paths.h"
#include "driver/cpu.h"
#include "driver/system.h"

#define WINDOW_JIFFIES (HZ / 10)

DEFINE_PER_CPU(s64, gator_trace_id);

static struct {
	struct gator_capture *capture; /* NULL unless it wants trace or IDs */
	u32 key;		       /* of the counter, or 0 */
	bool tracing;
	bool starting;
	int hotplug_state;
	struct delayed_work window;
	struct pm_qos_request awake;
} session;

struct errand {
	int (*run)(struct gator_unit *unit);
	struct gator_unit *unit;
	int result;
};

static void run_errand(void *data)
{
	struct errand *errand = data;

	errand->result = errand->run(errand->unit);
}

static int on_its_cpu(struct gator_unit *unit, int (*run)(struct gator_unit *unit))
{
	struct errand errand = { run, unit, -ENXIO };

	smp_call_function_single(unit->cpu, run_errand, &errand, true);
	return errand.result;
}

bool gator_coresight_in_use(void)
{
	return session.capture;
}

void gator_coresight_note_id(unsigned int cpu, unsigned int id)
{
	WRITE_ONCE(per_cpu(gator_trace_id, cpu), id);
	if (id && session.key && gator_system_send_level(cpu, session.key, id))
		gator_cpu_count_lost_event();
}

static void announce(const struct gator_unit *unit, unsigned int id, enum gator_trace_origin origin)
{
	struct gator_trace_source source = {
		.cpu = unit->cpu,
		.sink = unit->sink ? unit->sink->number : 0,
		.id = id,
		.origin = origin,
		.protocol = GATOR_TRACE_ETM4,
		.simulated = gator_bus_simulated,
		.cpuid = gator_cpuid_of(unit->cpu),
	};

	if (unit->kind == GATOR_UNIT_ETM3)
		source.protocol = gator_trace_etm3_protocol(unit->registers[GATOR_REGISTER_IDR0]);
	if (unit->sink)
		strscpy(source.sink_name, unit->sink->name, sizeof(source.sink_name));
	memcpy(source.registers, unit->registers, sizeof(source.registers));
	gator_record_init(&source.head, GATOR_RECORD_TRACE_SOURCE, sizeof(source), 0,
			  gator_clock());
	if (gator_backlog_add(&source, sizeof(source)))
		gator_cpu_count_lost_event();
	gator_coresight_note_id(unit->cpu, id);
}

/* Reads the ID register, and announces it if it is news or @anyway. */
static void observe(struct gator_unit *unit, bool anyway)
{
	int id = on_its_cpu(unit, gator_etm_inspect);

	if (!gator_trace_id_valid(id))
		gator_coresight_note_id(unit->cpu, 0);
	else if (anyway || id != per_cpu(gator_trace_id, unit->cpu))
		announce(unit, id, GATOR_ORIGIN_REGISTER);
}

static int start_tracing(struct gator_unit *unit)
{
	int result = gator_ids_get_cpu(unit->sink->ids, unit->cpu);

	if (result < 0)
		return result;
	unit->id = result;
	unit->user_only = session.capture->flags & GATOR_RINGS_EXCLUDE_KERNEL;
	if (unit->user_only && unit->kind != GATOR_UNIT_ETM4)
		return -EOPNOTSUPP;
	result = on_its_cpu(unit, gator_etm_take);
	if (result)
		return result;
	result = on_its_cpu(unit, gator_etm_resume);
	if (result)
		on_its_cpu(unit, gator_etm_give_back);
	else
		announce(unit, gator_ids_read(unit->sink->ids, unit->cpu), GATOR_ORIGIN_PROGRAMMED);
	return result;
}

/* The unit may have forgotten everything while its CPU was offline. */
static int start_cpu(unsigned int cpu)
{
	struct gator_unit *unit;
	int result = 0;

	mutex_lock(&gator_units_lock);
	unit = gator_unit_of_cpu(cpu);
	if (!unit || !unit->map)
		gator_coresight_note_id(cpu, per_cpu(gator_trace_id, cpu));
	else if (session.tracing)
		result = start_tracing(unit);
	else
		observe(unit, true);
	if (result)
		gator_unit_refuse(unit, result);
	mutex_unlock(&gator_units_lock);
	return session.starting ? result : 0;
}

static int stop_cpu(unsigned int cpu)
{
	struct gator_unit *unit;

	mutex_lock(&gator_units_lock);
	unit = gator_unit_of_cpu(cpu);
	if (unit && unit->held) {
		on_its_cpu(unit, gator_etm_give_back);
		gator_ids_put_cpu(unit->sink->ids, cpu);
	}
	mutex_unlock(&gator_units_lock);
	return 0;
}

static void on_held_units(int (*run)(struct gator_unit *unit))
{
	struct gator_unit *unit;

	list_for_each_entry(unit, &gator_units, link) {
		int result = gator_unit_is_etm(unit) && unit->held ? on_its_cpu(unit, run) : 0;

		if (result)
			gator_unit_refuse(unit, result);
	}
}

static void on_window(struct work_struct *work)
{
	struct gator_unit *unit;

	cpus_read_lock();
	mutex_lock(&gator_units_lock);
	if (session.tracing) {
		on_held_units(gator_etm_pause);
		gator_paths_drain(true);
		on_held_units(gator_etm_resume);
	} else {
		list_for_each_entry(unit, &gator_units, link)
			if (unit->map && cpu_online(unit->cpu))
				observe(unit, false);
	}
	mutex_unlock(&gator_units_lock);
	cpus_read_unlock();
	schedule_delayed_work(&session.window, WINDOW_JIFFIES);
}

/* An ID holds for one capture. */
static void end_session(void)
{
	unsigned int cpu;

	mutex_lock(&gator_units_lock);
	gator_paths_close();
	session.capture = NULL;
	session.key = 0;
	for_each_possible_cpu(cpu)
		gator_coresight_note_id(cpu, 0);
	mutex_unlock(&gator_units_lock);
	if (session.tracing)
		cpu_latency_qos_remove_request(&session.awake);
}

int gator_coresight_start(struct gator_capture *capture)
{
	const struct gator_choice *counter =
		gator_capture_choice(capture, GATOR_KIND_TRACE_ID, NULL);
	int result;

	session.tracing = capture->flags & GATOR_RINGS_TRACE;
	if (!counter && !session.tracing)
		return 0;
	if (session.tracing)
		cpu_latency_qos_add_request(&session.awake, 0);
	INIT_DELAYED_WORK(&session.window, on_window);

	mutex_lock(&gator_units_lock);
	session.capture = capture;
	session.key = counter ? counter->key : 0;
	result = gator_paths_open(session.tracing);
	mutex_unlock(&gator_units_lock);

	session.starting = true;
	result = result ?:
			  cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "gator:trace", start_cpu, stop_cpu);
	session.starting = false;
	if (result < 0) {
		end_session();
		return result;
	}
	session.hotplug_state = result;
	if (!(capture->flags & GATOR_RINGS_TRACE_SNAPSHOT))
		schedule_delayed_work(&session.window, WINDOW_JIFFIES);
	return 0;
}

void gator_coresight_stop(struct gator_capture *capture)
{
	if (!session.capture)
		return;
	cancel_delayed_work_sync(&session.window);
	cpuhp_remove_state(session.hotplug_state);
	end_session();
}
