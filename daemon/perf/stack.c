// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A sample's call chain and user registers. */
#include "daemon/perf/capture.h"
#include "daemon/perf/files.h"
#include "protocol/aarch32.h"
#include "protocol/settings.h"
#include "protocol/user_state.h"

/* Kernel frames to allow for in front of the user's, which share one limit with them. */
#define KERNEL_FRAMES 64

/* Bits of perf's register mask. An arm64 kernel gives a 32-bit program's registers as x0 on. */
#define ARM_THUMB_FP (1ULL << 7)
#define ARM_FP (1ULL << 11)
#define ARM_SP (1ULL << 13)
#define ARM_LR (1ULL << 14)
#define ARM64_FP (1ULL << 29)
#define ARM64_LR (1ULL << 30)
#define ARM64_SP (1ULL << 31)
#define X86_BP (1ULL << 6)
#define X86_SP (1ULL << 7)
#define X86_IP (1ULL << 8)

/* The kernel follows only APCS frames of 32-bit Arm code, so we walk a copy of the stack. */
#define AARCH32_STACK_BYTES 2048

/* A ring has room for the copies of a tenth of a second, unless they would be smaller than this. */
#define STATE_BYTES_LEAST 8192
#define STATE_RING_SHARE 10
/* But even the smallest ring holds a few. */
#define STATES_IN_RING 4
/* Code this near to a frame may have been mapped on a CPU whose ring has yet to be read. */
#define NEAR_CODE 4096

struct stack_copy {
	const uint8_t *bytes;
	uint32_t start;
	uint32_t size;
	bool exceeded;
};

/* The copy is too dear to take of every sample on a 64-bit system, just in case. */
static bool expects_aarch32(const struct gator_perf_capture *capture)
{
	if (capture->machine->arch != GATOR_PERF_ARCH_ARM64)
		return capture->machine->arch == GATOR_PERF_ARCH_ARM;
	return sizeof(long) == 4 || capture->plan->has_32_bit;
}

static void plan_user_state(struct gator_perf_capture *capture)
{
	enum gator_perf_arch arch = capture->machine->arch;

	if (arch == GATOR_PERF_ARCH_X86)
		capture->registers |= X86_BP | X86_SP;
	if (arch == GATOR_PERF_ARCH_ARM64)
		capture->registers |= ARM64_FP | ARM64_SP;
	if (arch == GATOR_PERF_ARCH_ARM || arch == GATOR_PERF_ARCH_ARM64)
		capture->registers |= ARM_THUMB_FP | ARM_SP;
	if (capture->registers)
		capture->stack_bytes = GATOR_STACK_WORDS * (arch == GATOR_PERF_ARCH_ARM ? 4 : 8);
}

void gator_perf_plan_stacks(struct gator_perf_capture *capture)
{
	const struct gator_plan *plan = capture->plan;
	long allowed = gator_perf_sysctl("perf_event_max_stack", PERF_MAX_STACK_DEPTH);

	/* One frame beyond the depth shows that a stack was cut. */
	capture->max_stack = plan->depth + 2 + (plan->exclude_kernel ? 0 : KERNEL_FRAMES);
	if (!plan->depth)
		capture->max_stack = 1;
	if (capture->max_stack > (unsigned long)allowed)
		capture->max_stack = allowed;

	/* The ABI comes only along with a register. */
	if (capture->machine->arch == GATOR_PERF_ARCH_X86)
		capture->registers = X86_IP;
	else if (capture->machine->arch == GATOR_PERF_ARCH_ARM)
		capture->registers = ARM_FP | ARM_LR;
	else if (capture->machine->arch == GATOR_PERF_ARCH_ARM64)
		capture->registers = ARM_FP | ARM64_LR;
	if (plan->unwind == GATOR_UNWIND_TABLES) {
		plan_user_state(capture);
	} else if (plan->stack_top) {
		capture->registers = X86_BP;
		capture->stack_bytes = 2 * sizeof(uint64_t);
	} else if (plan->depth && expects_aarch32(capture)) {
		capture->registers |= ARM_SP;
		capture->stack_bytes = AARCH32_STACK_BYTES;
	}
}

void gator_perf_fit_stacks(struct gator_perf_capture *capture, size_t ring_size)
{
	uint64_t rate = capture->plan->rate ?: GATOR_RATE_NORMAL;

	while (capture->stack_bytes > STATE_BYTES_LEAST &&
	       capture->stack_bytes * rate / STATE_RING_SHARE > ring_size)
		capture->stack_bytes /= 2;
	if (capture->stack_bytes > ring_size / STATES_IN_RING)
		capture->stack_bytes = ring_size / STATES_IN_RING;
}

/* @registers are those of the capture's mask, which has @bit. */
static inline uint64_t register_at(const struct gator_perf_capture *capture,
				   const uint64_t *registers, uint64_t bit)
{
	return registers[__builtin_popcountll(capture->registers & (bit - 1))];
}

/* After the registers come the copy's room, its bytes, and how many of them could be read. */
static inline const void *copy_of(const struct gator_perf_capture *capture,
				  const uint64_t *registers, uint32_t *size)
{
	const uint64_t *dump = registers + __builtin_popcountll(capture->registers);

	*size = dump[0] ? dump[1 + dump[0] / 8] : 0;
	return dump + 1;
}

/* What lies below the stack pointer was not copied, and reads as 0. */
static bool load_window(void *context, struct gator_aarch32_window *window, uint32_t fp)
{
	struct stack_copy *copy = context;
	uint32_t offset = fp - copy->start;
	uint32_t below = offsetof(struct gator_aarch32_window, at);
	uint32_t missing = offset < below ? below - offset : 0;

	if (fp & 3)
		return false;
	if (offset > copy->size || copy->size - offset < sizeof(*window) - below) {
		copy->exceeded = true;
		return false;
	}
	*window = (struct gator_aarch32_window){ 0 };
	memcpy((uint8_t *)window + missing, copy->bytes + offset + missing - below,
	       sizeof(*window) - missing);
	return true;
}

static void walk_aarch32(const struct gator_perf_capture *capture, struct gator_sample *sample,
			 uint64_t *frames, const uint64_t *registers)
{
	struct gator_aarch32_registers state = {
		.pc = frames[0],
		.lr = sample->link,
		.sp = register_at(capture, registers, ARM_SP),
		.fp = register_at(capture, registers, ARM_FP),
		/* perf does not give the CPSR, but only Thumb code lies between words. */
		.thumb = frames[0] & 2,
	};
	struct stack_copy copy = { .start = state.sp };

	copy.bytes = copy_of(capture, registers, &copy.size);
	sample->flags &= ~GATOR_SAMPLE_CUT;
	sample->user = gator_aarch32_walk(&state, load_window, &copy, sample, frames,
					  capture->plan->depth + 1);
	if (copy.exceeded)
		sample->flags |= GATOR_SAMPLE_CUT;
}

static void mend_aarch32(const struct gator_perf_capture *capture, struct gator_sample *sample,
			 uint64_t *frames, const uint64_t *registers)
{
	uint32_t fp = register_at(capture, registers, ARM_FP);

	sample->link &= ~1ULL;
	if (capture->stack_bytes) {
		walk_aarch32(capture, sample, frames, registers);
	} else if (sample->user < 3 || gator_aarch32_is_outer(frames[1], fp)) {
		/* These are no APCS frames, and the kernel has taken other words for addresses. */
		sample->user = 1;
		sample->flags |= GATOR_SAMPLE_CUT;
	}
}

/* Most functions have a frame, and data at its top, which would only swell the stream. */
static inline void take_stack_top(const struct gator_perf_capture *capture,
				  struct gator_sample *sample, const uint64_t *frames,
				  const uint64_t *registers)
{
	uint32_t size;
	const uint64_t *top = copy_of(capture, registers, &size);
	uint64_t link = size == capture->stack_bytes ? gator_x86_link(top, registers[0]) : 0;

	if (gator_perf_may_be_code(&capture->output, link) ||
	    link - frames[0] + NEAR_CODE < 2 * NEAR_CODE ||
	    link - frames[sample->user > 1] + NEAR_CODE < 2 * NEAR_CODE)
		sample->link = link;
}

/* Puts the user state in place of the callers. Returns its size. */
static size_t take_user_state(const struct gator_perf_capture *capture, struct gator_sample *sample,
			      uint64_t *frames, const uint64_t *registers)
{
	struct gator_user_state *state = (struct gator_user_state *)(frames + 1);
	bool x86 = sample->abi == GATOR_ABI_X86_64, arm = sample->abi == GATOR_ABI_ARM;
	uint32_t size;
	const void *bytes = copy_of(capture, registers, &size);

	sample->user = 1;
	sample->flags &= ~GATOR_SAMPLE_CUT;
	state->registers = (struct gator_user_registers){
		.sp = register_at(capture, registers,
				  x86 ? X86_SP :
				  arm ? ARM_SP :
					ARM64_SP),
		.fp = register_at(capture, registers,
				  x86 ? X86_BP :
				  arm ? ARM_FP :
					ARM64_FP),
		.thumb_fp = arm ? register_at(capture, registers, ARM_THUMB_FP) : 0,
	};
	state->size = size;
	memcpy(state->stack, bytes, size);
	return sizeof(*state) + size;
}

/* @words holds the ABI, then the registers, then any copy of the stack. */
static inline void take_registers(const struct gator_perf_capture *capture,
				  struct gator_sample *sample, uint64_t *frames,
				  const uint64_t *words)
{
	enum gator_perf_arch arch = capture->machine->arch;
	bool wide = words[0] == PERF_SAMPLE_REGS_ABI_64;

	if (words[0] == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	if (arch == GATOR_PERF_ARCH_X86) {
		sample->abi = wide ? GATOR_ABI_X86_64 : GATOR_ABI_X86;
		if (wide && capture->plan->stack_top)
			take_stack_top(capture, sample, frames, words + 1);
		return;
	}
	sample->abi = wide ? GATOR_ABI_ARM64 : GATOR_ABI_ARM;
	if (!capture->plan->depth)
		return;
	sample->link =
		register_at(capture, words + 1, arch == GATOR_PERF_ARCH_ARM ? ARM_LR : ARM64_LR);
	if (wide)
		sample->link = gator_strip_signature(sample->link);
	else if (capture->plan->unwind != GATOR_UNWIND_TABLES)
		mend_aarch32(capture, sample, frames, words + 1);
}

size_t gator_perf_take_stack(const struct gator_perf_capture *capture, struct gator_sample *sample,
			     const uint64_t *words)
{
	const uint64_t *frame = words + 1, *end = frame + words[0];
	uint64_t *out = sample->data + sample->counters;
	size_t most = capture->plan->depth + 1;
	size_t kernel = 0, user = 0, state = 0;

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
		take_registers(capture, sample, out, end);
	if (capture->plan->unwind == GATOR_UNWIND_TABLES && sample->abi != GATOR_ABI_NONE &&
	    sample->abi != GATOR_ABI_X86)
		state = take_user_state(capture, sample, out, end + 1);
	return gator_user_state_offset(sample) + state;
}
