// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/fetch/local.h"

#include "daemon/fetch/fetch.h"
#include "protocol/merge.h"
#include "protocol/recorder.h"

struct gator_local {
	struct gator_sink sink;
	struct gator_fetch *fetch;
	struct gator_recorder *recorder;
	struct gator_error *error;
};

static int send_request(void *context, const struct gator_fetch_request *request)
{
	struct gator_local *local = context;

	return gator_fetch_request(local->fetch, request, sizeof(*request), local->error);
}

/* The collector and the agent's side talk as they would over a link, until both are done. */
static int exchange(struct gator_local *local)
{
	struct gator_collector *collector = gator_recorder_collector(local->recorder);
	int result = gator_collector_step(collector, local->error);

	while (!result && gator_fetch_busy(local->fetch)) {
		const uint8_t *reply;
		size_t size = gator_fetch_step(local->fetch, &reply);

		if (size)
			result = gator_collector_receive(collector, reply, size, local->error);
		if (!result)
			result = gator_collector_step(collector, local->error);
	}
	return result;
}

static int push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct gator_local *local = container_of(sink, struct gator_local, sink);
	struct gator_sink *next = gator_recorder_sink(local->recorder);
	int result = next->push(next, stream, records, size);

	return result ? gator_recorder_explain(local->recorder, result, local->error) : 0;
}

static int advance(struct gator_sink *sink, uint64_t horizon)
{
	struct gator_local *local = container_of(sink, struct gator_local, sink);
	struct gator_sink *next = gator_recorder_sink(local->recorder);
	int result = next->advance(next, horizon);

	return result ? gator_recorder_explain(local->recorder, result, local->error) :
			exchange(local);
}

struct gator_local *gator_local_new(struct gator_apc *apc, struct gator_error *error)
{
	struct gator_local *local = gator_alloc(sizeof(*local));
	struct gator_collector_options options = {
		.apc = apc,
		.send = send_request,
		.context = local,
	};

	if (!local)
		return NULL;
	local->sink = (struct gator_sink){ .push = push, .advance = advance };
	local->error = error;
	local->fetch = gator_fetch_new();
	local->recorder = gator_recorder_new(&options, GATOR_MERGE_LIMIT_AGENT);
	if (!local->fetch || !local->recorder) {
		gator_local_free(local);
		return NULL;
	}
	return local;
}

void gator_local_free(struct gator_local *local)
{
	if (!local)
		return;
	gator_recorder_free(local->recorder);
	gator_fetch_free(local->fetch);
	free(local);
}

struct gator_sink *gator_local_sink(struct gator_local *local)
{
	return gator_fetch_precede(local->fetch, &local->sink);
}

int gator_local_finish(struct gator_local *local)
{
	if (gator_collector_finish(gator_recorder_collector(local->recorder)))
		return gator_no_memory(local->error);
	return exchange(local);
}
