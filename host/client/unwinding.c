// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/client/unwinding.h"

#include "host/client/draft.h"
#include "host/unwind/unwinder.h"
#include "protocol/compact.h"

struct gator_unwinding {
	struct gator_sink sink;
	struct gator_encoder *encoder; /* NULL unless the records are kept */
	struct gator_draft *draft;     /* NULL where no data is saved */
	struct gator_unwinder *unwinder;
	struct gator_sink *stages[4]; /* each gets every record; NULL ends them */
};

static int identify(void *collector, const struct gator_file *file, const char **id)
{
	return gator_collector_demand(collector, file, id);
}

static int write_block(void *apc, const void *block, size_t size)
{
	struct gator_error given_by_the_code;

	return gator_apc_append(apc, GATOR_APC_STACKS, block, size, &given_by_the_code);
}

static int settle(struct gator_unwinding *unwinding)
{
	return unwinding->draft ? gator_draft_settle(unwinding->draft,
						     gator_unwinder_waits(unwinding->unwinder)) :
				  0;
}

static int push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct gator_unwinding *unwinding = container_of(sink, struct gator_unwinding, sink);
	int result = 0;

	for (struct gator_sink **stage = unwinding->stages; !result && *stage; stage++)
		result = (*stage)->push(*stage, stream, records, size);
	return result;
}

static int advance(struct gator_sink *sink, uint64_t horizon)
{
	struct gator_unwinding *unwinding = container_of(sink, struct gator_unwinding, sink);
	int result = 0;

	for (struct gator_sink **stage = unwinding->stages; !result && *stage; stage++)
		result = (*stage)->advance(*stage, horizon);
	return result ?: settle(unwinding);
}

struct gator_unwinding *gator_unwinding_new(struct gator_recorder *recorder, struct gator_apc *apc,
					    const struct gator_saver_options *options)
{
	struct gator_unwinding *unwinding = g_new0(struct gator_unwinding, 1);
	struct gator_sink **stage = unwinding->stages;
	/* A folder that is never committed has only a passing name. */
	g_autofree char *folder = g_strdup_printf("/proc/self/fd/%d", gator_apc_folder(apc));
	char *sysroots[] = { (char *)options->sysroot, NULL };
	/* The agent's rings would overflow while a server is awaited. */
	const struct gator_symbol_options symbols = { .sysroots = sysroots, .offline = true };

	unwinding->sink = (struct gator_sink){ push, advance };
	if (options->keep_stacks) {
		unwinding->encoder = gator_encoder_new(write_block, apc);
		if (!unwinding->encoder)
			g_error("out of memory");
		*stage++ = gator_encoder_sink(unwinding->encoder);
	}
	if (options->path) {
		unwinding->draft = gator_draft_new(apc);
		*stage++ = gator_draft_sink(unwinding->draft);
	}
	unwinding->unwinder = gator_unwinder_new(
		&(struct gator_unwinder_options){ gator_recorder_sink(recorder), folder, &symbols,
						  identify, gator_recorder_collector(recorder) });
	*stage = gator_unwinder_sink(unwinding->unwinder);
	return unwinding;
}

void gator_unwinding_free(struct gator_unwinding *unwinding)
{
	gator_encoder_free(unwinding->encoder);
	gator_draft_free(unwinding->draft);
	gator_unwinder_free(unwinding->unwinder);
	g_free(unwinding);
}

struct gator_sink *gator_unwinding_sink(struct gator_unwinding *unwinding)
{
	return &unwinding->sink;
}

int gator_unwinding_resume(struct gator_unwinding *unwinding, bool now)
{
	return gator_unwinder_resume(unwinding->unwinder, now) ?: settle(unwinding);
}
