// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The rings of each CPU, as large as the user's locked memory allows. */
#include <unistd.h>

#include "daemon/perf/capture.h"
#include "daemon/perf/findings.h"

/* For samples with user state. The reader is woken early, since few of them fit. */
#define STATE_RING_SIZE (4U << 20)
#define STATE_WAKE_SHARE 8
/* The ordinary ring beside one of copies: its size at most, and its share at least. */
#define BESIDE_SIZE (1U << 20)
#define BESIDE_SHARE 16

void gator_perf_close_rings(struct gator_perf_cpu *cpu)
{
	gator_perf_ring_close(&cpu->ring);
	gator_perf_ring_close(&cpu->copies);
	gator_perf_ring_close(&cpu->bell);
}

/* @size is that of the ring which takes the stacks, and @beside that of any other. */
static int open_cpu(const struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
		    size_t size, size_t beside)
{
	size_t share = capture->plan->unwind == GATOR_UNWIND_TABLES ? STATE_WAKE_SHARE : 2;
	int result = gator_perf_ring_open(capture->copier ? &cpu->copies : &cpu->ring, cpu->number,
					  size, size / share);

	if (!result && capture->copier)
		result = gator_perf_ring_open(&cpu->ring, cpu->number, beside, beside / 2);
	if (!result && capture->fine_factor)
		result = gator_perf_ring_open(&cpu->bell, cpu->number, getpagesize(), 1);
	return result;
}

static int open_sized(struct gator_perf_capture *capture, size_t size)
{
	size_t beside = size < BESIDE_SIZE ? size : BESIDE_SIZE;
	int result;

	do {
		result = 0;
		gator_perf_for_each_cpu(cpu, capture)
			gator_perf_close_rings(cpu);
		gator_perf_for_each_cpu(cpu, capture)
			result = result ?: open_cpu(capture, cpu, size, beside);
		beside /= 2;
	} while (result == -EPERM && capture->copier && beside >= size / BESIDE_SHARE &&
		 beside >= (size_t)getpagesize());
	return result;
}

static size_t ring_size(const struct gator_perf_capture *capture)
{
	const struct gator_plan *plan = capture->plan;

	if (plan->unwind == GATOR_UNWIND_TABLES)
		return STATE_RING_SIZE;
	return gator_perf_ring_size(capture->machine, plan->rate) *
	       (capture->stack_bytes && !plan->stack_top ? 2 : 1);
}

int gator_perf_open_rings(struct gator_perf_capture *capture, struct gator_error *error)
{
	const struct gator_plan *plan = capture->plan;
	size_t page_size = getpagesize();
	size_t wanted = plan->ring_pages ? plan->ring_pages * page_size : ring_size(capture);
	size_t size = wanted;
	int result;

	if (!wanted || (wanted & (wanted - 1)))
		return gator_fail(error, -EINVAL, "a ring of %u pages: not a power of two",
				  plan->ring_pages);
	while ((result = open_sized(capture, size)) == -EPERM && size > page_size)
		size /= 2;
	if (result == -EPERM || (!result && plan->ring_pages && size < wanted)) {
		struct gator_finding finding = gator_perf_find_memory(result ? 0 : size, wanted);

		return gator_finding_fail(&finding, -EPERM, error);
	}
	if (result)
		return gator_fail(error, result, "cannot map a perf ring of %zu KiB: %s",
				  size / 1024, strerror(-result));
	gator_perf_fit_stacks(capture, size);
	return 0;
}
