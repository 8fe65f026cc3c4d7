// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/client/saver.h"

#include <glib.h>

#include "host/client/store.h"
#include "host/client/unwinding.h"
#include "protocol/merge.h"

static int send_request(void *context, const struct gator_fetch_request *request)
{
	struct gator_saver *saver = context;

	gator_client_send_side(saver->client, GATOR_SIDE_FETCH, request, sizeof(*request));
	return 0;
}

static int supply(void *context, const struct gator_wanted *wanted, struct gator_error *error)
{
	struct gator_saver *saver = context;

	return gator_store_supply(saver->apc, saver->options.sysroot, wanted, error);
}

static void fetched(void *context, const struct gator_wanted *wanted)
{
	gator_store_keep(((struct gator_saver *)context)->apc, wanted);
}

static void missed(void *context, const struct gator_wanted *wanted, const char *reason)
{
	const struct gator_saver_options *options = &((struct gator_saver *)context)->options;

	options->missed(options->context, wanted->path, reason);
}

static int begin_observer(struct gator_saver *saver, struct gator_error *error)
{
	struct gator_observer *observer = saver->options.observer;
	/* A folder that is never committed has only a passing name. */
	g_autofree char *unnamed =
		g_strdup_printf("/proc/self/fd/%d", gator_apc_folder(saver->apc));

	return observer->begin(observer, gator_client_description(saver->client),
			       saver->options.path ? gator_apc_path(saver->apc) : unnamed, error);
}

static void show_frame(void *context, const void *frame, size_t size)
{
	struct gator_observer *observer = context;

	observer->frame(observer, frame, size);
}

/* @horizon is 0 for none. */
static int tell_observer(struct gator_saver *saver, uint64_t horizon, struct gator_error *error)
{
	struct gator_observer *observer = saver->options.observer;
	bool known = saver->origin && horizon > saver->origin && horizon != GATOR_HORIZON_END;

	if (!observer)
		return 0;
	return observer->advance(observer, known ? (int64_t)(horizon - saver->origin) : 0,
				 gator_saver_busy(saver), error);
}

static int open_folder(struct gator_saver *saver, struct gator_error *error)
{
	const struct gator_description *description = gator_client_description(saver->client);
	g_autofree char *scratch = saver->options.path ? NULL : gator_store_scratch();
	const struct gator_apc_options options = {
		.path = saver->options.path ?: scratch,
		.force = saver->options.force,
		.captured = description->captured,
		.counters = description->counters,
		.events = description->events,
		.session = description->session,
		.command = saver->options.command,
	};
	int result = gator_apc_create(&options, &saver->apc, error);

	if (!result && saver->options.path)
		result = gator_apc_commit(saver->apc, error);
	if (!result && saver->options.observer)
		result = begin_observer(saver, error);
	if (result)
		g_clear_pointer(&saver->apc, gator_apc_close);
	return result;
}

static int open_recorder(struct gator_saver *saver, const struct gator_record *first)
{
	bool unwinds = first && first->type == GATOR_RECORD_BEGIN &&
		       (((const struct gator_begin *)first)->flags & GATOR_BEGIN_USER_STATE);
	int result = open_folder(saver, &saver->sink_error);
	const struct gator_collector_options options = {
		.apc = saver->apc,
		.identities_only = saver->options.no_symbols,
		.eager = saver->options.observer && !saver->options.no_symbols,
		.name_mapped = unwinds,
		.all_mapped = saver->options.keep_stacks,
		.send = send_request,
		.supply = supply,
		.fetched = fetched,
		.missed = missed,
		.context = saver,
	};

	if (result)
		return result;
	saver->recorder = gator_recorder_new(&options, GATOR_MERGE_LIMIT_HOST);
	if (!saver->recorder)
		return gator_no_memory(&saver->sink_error);
	if (saver->options.observer)
		gator_recorder_show(saver->recorder, show_frame, saver->options.observer,
				    !saver->options.path);
	if (unwinds)
		saver->unwinding =
			gator_unwinding_new(saver->recorder, saver->apc, &saver->options);
	return 0;
}

static struct gator_sink *first_stage(const struct gator_saver *saver)
{
	return saver->unwinding ? gator_unwinding_sink(saver->unwinding) :
				  gator_recorder_sink(saver->recorder);
}

/* Sends the requests that are due. An image that is at hand lets samples go on, and ask for more.
 */
static int step(struct gator_saver *saver, struct gator_error *error)
{
	struct gator_collector *collector = gator_recorder_collector(saver->recorder);
	int result = gator_collector_step(collector, error);

	if (result || !saver->unwinding)
		return result;
	result = gator_unwinding_resume(saver->unwinding, false);
	return result ? gator_recorder_explain(saver->recorder, result, error) :
			gator_collector_step(collector, error);
}

static int push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct gator_saver *saver = container_of(sink, struct gator_saver, sink);
	int result = saver->recorder ? 0 : open_recorder(saver, size ? records : NULL);
	const struct gator_record *first = records;
	struct gator_sink *next;

	if (result)
		return result;
	if (!saver->origin && size && first->type == GATOR_RECORD_BEGIN)
		saver->origin = first->time;
	next = first_stage(saver);
	result = next->push(next, stream, records, size);
	return result ? gator_recorder_explain(saver->recorder, result, &saver->sink_error) : 0;
}

static int advance(struct gator_sink *sink, uint64_t horizon)
{
	struct gator_saver *saver = container_of(sink, struct gator_saver, sink);
	struct gator_sink *next;
	int result;

	if (!saver->recorder)
		return 0;
	next = first_stage(saver);
	result = next->advance(next, horizon);
	if (result)
		return gator_recorder_explain(saver->recorder, result, &saver->sink_error);
	result = step(saver, &saver->sink_error);
	return result ? result : tell_observer(saver, horizon, &saver->sink_error);
}

void gator_saver_init(struct gator_saver *saver, const struct gator_saver_options *options)
{
	*saver = (struct gator_saver){
		.options = *options,
		.sink = { .push = push, .advance = advance },
	};
}

void gator_saver_uninit(struct gator_saver *saver)
{
	g_clear_pointer(&saver->unwinding, gator_unwinding_free);
	g_clear_pointer(&saver->recorder, gator_recorder_free);
	g_clear_pointer(&saver->apc, gator_apc_close);
	if (saver->fetched_bytes)
		gator_store_trim();
}

void gator_saver_attach(struct gator_saver *saver, struct gator_client *client)
{
	saver->client = client;
}

int gator_saver_take_frame(struct gator_saver *saver, const void *frame, uint32_t size,
			   struct gator_error *error)
{
	int result = saver->apc ? 0 : open_folder(saver, error);

	if (result)
		return result;
	saver->frame_bytes += size;
	if (saver->options.observer)
		show_frame(saver->options.observer, frame, size);
	result = tell_observer(saver, 0, error);
	if (result || !saver->options.path)
		return result;
	/* The flush reports a failure of either. */
	gator_apc_write(saver->apc, &size, sizeof(size));
	gator_apc_write(saver->apc, frame, size);
	return gator_apc_flush(saver->apc, error);
}

int gator_saver_take_reply(struct gator_saver *saver, const uint8_t *payload, size_t size,
			   struct gator_error *error)
{
	struct gator_collector *collector;
	int result;

	if (!saver->recorder)
		return gator_fail(error, -EPROTO, "the agent sent symbols that nobody asked for");
	if (size && payload[0] == GATOR_FETCH_DATA)
		saver->fetched_bytes += size - 1;
	collector = gator_recorder_collector(saver->recorder);
	result = gator_collector_receive(collector, payload, size, error);
	result = result ? result : step(saver, error);
	return result || gator_saver_busy(saver) ? result : tell_observer(saver, 0, error);
}

int gator_saver_take_end(struct gator_saver *saver, struct gator_error *error)
{
	struct gator_collector *collector;

	if (!saver->recorder)
		return 0;
	collector = gator_recorder_collector(saver->recorder);
	if (gator_collector_finish(collector))
		return gator_no_memory(error);
	return step(saver, error);
}

bool gator_saver_busy(const struct gator_saver *saver)
{
	return saver->recorder && gator_collector_busy(gator_recorder_collector(saver->recorder));
}

int gator_saver_flush(struct gator_saver *saver, struct gator_error *error)
{
	int result = saver->unwinding ? gator_unwinding_resume(saver->unwinding, true) : 0;

	return result ? gator_recorder_explain(saver->recorder, result, error) : 0;
}

int gator_saver_complete(struct gator_saver *saver, struct gator_error *error)
{
	return gator_apc_complete(saver->apc, error);
}
