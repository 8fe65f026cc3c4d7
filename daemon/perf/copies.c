// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Copies of the stack fill any ring within a tenth of a second, and an unprivileged gatord can be
 * kept from the CPU for longer. So they have a ring of their own, fed by the copier or the fine
 * timer. The sampler goes on beside those, and its small samples stand in wherever copies were
 * dropped. Only the ordinary ring's gaps are loss.
 */
#include "daemon/perf/capture.h"

const struct perf_event_header *gator_perf_peek_both(struct gator_perf_capture *capture,
						     struct gator_perf_cpu *cpu, uint64_t until)
{
	const struct perf_event_header *plain = gator_perf_ring_peek(&cpu->ring, capture->scratch);
	const struct perf_event_header *copy =
		gator_perf_ring_peek(&cpu->copies, capture->copy_scratch);

	while (plain || copy) {
		uint64_t plain_time = plain ? gator_perf_origin(plain)->time : UINT64_MAX;
		uint64_t copy_time = copy ? gator_perf_origin(copy)->time : UINT64_MAX;

		if (plain_time > until && copy_time > until)
			break;
		cpu->standing_in = plain && plain_time <= copy_time;
		if (cpu->standing_in) {
			if (!gator_perf_has_stack(cpu, plain) ||
			    gator_perf_ring_gap(&cpu->copies, copy))
				return plain;
			gator_perf_ring_skip(&cpu->ring, plain);
			plain = gator_perf_ring_peek(&cpu->ring, capture->scratch);
		} else if (copy) {
			/* In a gap of the ordinary ring, its twin has been counted as lost. */
			if (copy->type == PERF_RECORD_SAMPLE &&
			    !gator_perf_ring_gap(&cpu->ring, plain))
				return copy;
			gator_perf_ring_skip(&cpu->copies, copy);
			copy = gator_perf_ring_peek(&cpu->copies, capture->copy_scratch);
		}
	}
	return NULL;
}
