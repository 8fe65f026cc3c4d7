// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The perf source behind the interface of daemon/source.h. */
#include "daemon/perf/capture.h"
#include "daemon/perf/perf.h"

/* Limits and CPUs may change while a server waits, so trials older than this are made again. */
#define PROBE_LIFE_NS (2 * GATOR_NS_PER_S)

struct perf_source {
	struct gator_source source;
	const struct gator_pmus *pmus;
	struct gator_perf_machine machine;
	uint64_t probed; /* when; 0 for never */
	struct gator_perf_setup setup;
	struct gator_perf_capture *capture;
};

static struct perf_source *perf_of(struct gator_source *source)
{
	return container_of(source, struct perf_source, source);
}

static void probe(struct perf_source *perf)
{
	if (perf->capture || (perf->probed && gator_now() - perf->probed < PROBE_LIFE_NS))
		return;
	gator_perf_machine_probe(&perf->machine, perf->pmus);
	perf->probed = gator_now();
}

static int perf_describe(struct gator_source *source, struct gator_inventory *inventory,
			 struct gator_error *error)
{
	struct perf_source *perf = perf_of(source);

	(void)error;
	probe(perf);
	gator_perf_describe(&perf->machine, inventory);
	return 0;
}

static int perf_prepare(struct gator_source *source, struct gator_plan *plan,
			struct gator_error *error)
{
	struct perf_source *perf = perf_of(source);

	probe(perf);
	return gator_perf_prepare(&perf->setup, &perf->machine, plan, error);
}

static int perf_start(struct gator_source *source, const struct gator_plan *plan,
		      struct gator_error *error)
{
	struct perf_source *perf = perf_of(source);
	int result;

	gator_perf_read_cpus("online", &perf->machine.online);
	result =
		gator_perf_capture_start(&perf->capture, &perf->machine, &perf->setup, plan, error);
	if (result)
		return result;
	source->fd = perf->capture->epoll;
	return 0;
}

static int perf_drain(struct gator_source *source, struct gator_sink *sink, uint64_t *horizon,
		      struct gator_error *error)
{
	return gator_perf_capture_drain(perf_of(source)->capture, sink, horizon, error);
}

static void perf_stop(struct gator_source *source)
{
	gator_perf_capture_stop(perf_of(source)->capture);
}

static void perf_release(struct gator_source *source)
{
	struct perf_source *perf = perf_of(source);

	gator_perf_capture_free(perf->capture);
	perf->capture = NULL;
	source->fd = -1;
}

static void perf_destroy(struct gator_source *source)
{
	struct perf_source *perf = perf_of(source);

	gator_perf_setup_clear(&perf->setup);
	free(perf);
}

static const struct gator_source_ops perf_ops = {
	.name = "perf",
	.describe = perf_describe,
	.prepare = perf_prepare,
	.start = perf_start,
	.drain = perf_drain,
	.stop = perf_stop,
	.release = perf_release,
	.destroy = perf_destroy,
};

int gator_perf_source_new(const struct gator_pmus *pmus, struct gator_source **source,
			  struct gator_error *error)
{
	struct perf_source *perf = calloc(1, sizeof(*perf));

	if (!perf)
		return gator_fail(error, -ENOMEM, "out of memory");
	perf->source = (struct gator_source){ .ops = &perf_ops, .fd = -1 };
	perf->pmus = pmus;
	*source = &perf->source;
	return 0;
}
