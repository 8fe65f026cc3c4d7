// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A sample's call chain and user registers. */
#include "daemon/perf/capture.h"
#include "daemon/perf/files.h"

/* Kernel frames to allow for in front of the user's, which share one limit with them. */
#define KERNEL_FRAMES 64

/* Bits of perf's register mask. An arm64 kernel gives a 32-bit program's registers as x0 on. */
#define ARM_LR 14
#define ARM64_LR 30
#define X86_IP 8

void gator_perf_plan_stacks(struct gator_perf_capture *capture)
{
	const struct gator_plan *plan = capture->plan;
	long allowed = gator_perf_sysctl("perf_event_max_stack", PERF_MAX_STACK_DEPTH);

	/* One frame beyond the depth shows that a stack was cut. */
	capture->max_stack = plan->depth + 2 + (plan->exclude_kernel ? 0 : KERNEL_FRAMES);
	if (!plan->depth)
		capture->max_stack = 1;
	if (capture->max_stack > allowed)
		capture->max_stack = allowed;

	/* The ABI comes only along with a register. */
	if (capture->machine->arch == GATOR_PERF_ARCH_X86)
		capture->registers = 1ULL << X86_IP;
	else if (capture->machine->arch == GATOR_PERF_ARCH_ARM)
		capture->registers = 1ULL << ARM_LR;
	else if (capture->machine->arch == GATOR_PERF_ARCH_ARM64)
		capture->registers = 1ULL << ARM64_LR;
}

static inline uint64_t strip_signature(uint64_t address)
{
#ifdef __aarch64__
	register uint64_t link __asm__("x30") = address;

	/* XPACLRI, which does nothing on a core without pointer authentication. */
	__asm__("hint #7" : "+r"(link));
	return link;
#else
	return address;
#endif
}

/* @words holds the ABI, then the registers. */
static inline void take_registers(const struct gator_perf_capture *capture,
				  struct gator_sample *sample, const uint64_t *words)
{
	bool wide = words[0] == PERF_SAMPLE_REGS_ABI_64;

	if (words[0] == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	if (capture->machine->arch == GATOR_PERF_ARCH_X86) {
		sample->abi = wide ? GATOR_ABI_X86_64 : GATOR_ABI_X86;
		return;
	}
	sample->abi = wide ? GATOR_ABI_ARM64 : GATOR_ABI_ARM;
	if (capture->plan->depth)
		sample->link = wide ? strip_signature(words[1]) : words[1] & ~1ULL;
}

size_t gator_perf_take_stack(const struct gator_perf_capture *capture, struct gator_sample *sample,
			     const uint64_t *words)
{
	const uint64_t *frame = words + 1, *end = frame + words[0];
	uint64_t *out = sample->data + sample->counters;
	size_t most = capture->plan->depth + 1;
	size_t kernel = 0, user = 0;

	if (frame < end && *frame == (uint64_t)PERF_CONTEXT_KERNEL) {
		for (frame++; frame < end && *frame != (uint64_t)PERF_CONTEXT_USER; frame++)
			if (kernel++ < most)
				*out++ = *frame;
		sample->kernel = kernel < most ? kernel : most;
	}
	if (frame < end && *frame++ == (uint64_t)PERF_CONTEXT_USER)
		user = end - frame;

	if (user && most > 1 && (user > most || kernel + user >= capture->max_stack))
		sample->flags |= GATOR_SAMPLE_CUT;
	/* The outermost frame returns to address 0. */
	if (user > 1 && !frame[user - 1])
		user--;
	sample->user = user < most ? user : most;
	memcpy(out, frame, sample->user * sizeof(*out));
	if (user && capture->registers)
		take_registers(capture, sample, end);
	return (uint8_t *)(out + sample->user) - (uint8_t *)sample;
}
