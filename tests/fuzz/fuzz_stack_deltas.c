// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Records as the host's unwinder takes them from an agent, with stack deltas in their samples. */
#include "host/unwind/unwinder.h"
#include "protocol/stack_delta.h"
#include "tests/fuzz/fuzz.h"

#define PID 7
#define CODE 0x10000
#define STACK 0x70000
#define WORDS 8

static int push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	(void)sink;
	(void)stream;
	assert(gator_record_valid(records, size) && !gator_has_user_state(records));
	return 0;
}

/* No image ever arrives, so a sample that needs one waits. */
static int identify(void *context, const struct gator_file *file, const char **id)
{
	(void)context;
	(void)id;
	return file->inode % 2 ? -EAGAIN : -ENOENT;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct gator_sink next = { .push = push };
	struct gator_unwinder *unwinder = gator_unwinder_new(&(struct gator_unwinder_options){
		&next, NULL, &(struct gator_symbol_options){ .offline = true }, identify, NULL });
	g_autofree void *copy = g_memdup2(data, size);
	const struct gator_record *record = copy;
	int result = 0;

	for (; !result && gator_record_valid(record, size); record = gator_record_next(record)) {
		result = gator_sink_put(gator_unwinder_sink(unwinder), GATOR_STREAM_CPU0, record);
		size -= gator_record_size(record);
	}
	if (!result)
		gator_unwinder_resume(unwinder, true);
	gator_unwinder_free(unwinder);
	return 0;
}

/* A chain of frame records in anonymous code. */
static void add_sample(GByteArray *seed, struct gator_stack_delta *delta,
		       const struct gator_process *process, enum gator_abi abi)
{
	g_autofree struct gator_sample *sample = g_malloc0(512);
	struct gator_user_state *state = (void *)(sample->data + 1);
	uint8_t packed[256] = { 0 };
	uint64_t words[WORDS];
	size_t size;

	*sample = (struct gator_sample){ .head.tid = PID, .pid = PID, .user = 1, .abi = abi };
	sample->data[0] = CODE;
	*state = (struct gator_user_state){ { STACK, STACK, 0 }, sizeof(words) };
	for (size_t i = 0; i < WORDS; i++)
		words[i] = i % 2 ? CODE + i * abi : STACK + 8 * (i + 2);
	memcpy(state->stack, words, sizeof(words));
	size = gator_record_align(gator_stack_delta_write(delta, sample, process, packed) - packed);
	gator_record_init(&sample->head, GATOR_RECORD_SAMPLE,
			  gator_user_state_offset(sample) + size, PID, 0);
	fuzz_add(seed, sample, gator_user_state_offset(sample));
	fuzz_add(seed, packed, size);
}

void fuzz_make_seeds(void)
{
	g_autoptr(GByteArray) seed = g_byte_array_new();
	g_autofree struct gator_mapping *mapping = g_malloc0(sizeof(*mapping) + 8);
	struct gator_stack_delta *delta = gator_stack_delta_new(false);
	struct gator_tasks *tasks = gator_tasks_new();

	*mapping = (struct gator_mapping){ .pid = PID, .start = CODE, .end = 2ULL * CODE };
	gator_record_init(&mapping->head, GATOR_RECORD_MAPPING, sizeof(*mapping) + 8, PID, 0);
	gator_tasks_apply(tasks, &mapping->head);
	fuzz_add(seed, mapping, gator_record_size(&mapping->head));
	for (enum gator_abi abi = GATOR_ABI_ARM64; abi <= GATOR_ABI_X86_64; abi++)
		add_sample(seed, delta, gator_tasks_process(tasks, PID), abi);
	fuzz_seed(seed);
	gator_tasks_free(tasks);
	gator_stack_delta_free(delta);
}
