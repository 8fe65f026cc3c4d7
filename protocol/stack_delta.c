// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/stack_delta.h"

#include <elf.h>
#include <unistd.h>

#include "protocol/frame_reader.h"

/* Threads share these by the low bits of their numbers. A clash costs bytes, and nothing else. */
#define SHADOWS 128
#define ADDRESS_BITS 12
/* A saved frame pointer or stack pointer points upwards, and only the copy can be read. */
#define POINTER_REACH (GATOR_STACK_WORDS * 8)
#define ARGUMENTS_MAX 1024
#define AUXILIARY_TYPES 64

/* A value is one of these, or minus one minus a place in @addresses. */
enum value_code {
	VALUE_ZERO,
	VALUE_ADDRESS, /* its distance from the PC follows */
	VALUE_POINTER, /* plus its distance from the word that holds it, in units of 4 bytes */
};

/* What the reader has of one thread. Words below the stack pointer stay: calls often come back. */
struct shadow {
	uint32_t tid;
	uint32_t layout;    /* the writer's, like @origin and @seen */
	uint64_t origin;    /* where the process's arguments start; 0 if unknown */
	uint64_t low, high; /* the writer's: the words that it has touched, by their numbers */
	uint64_t sp;
	uint64_t end;
	uint64_t slots[GATOR_STACK_WORDS];
	uint64_t seen[]; /* the words that the slots were made from */
};

struct gator_stack_delta {
	bool alone;
	struct shadow *shadows[SHADOWS];
	uint64_t addresses[1 << ADDRESS_BITS];
};

struct writer {
	struct gator_stack_delta *delta;
	const struct gator_process *process;
	const struct gator_user_state *state;
	uint64_t pc;
	uint32_t word;
	uint8_t *out;
};

struct gator_stack_delta *gator_stack_delta_new(bool alone)
{
	struct gator_stack_delta *delta = gator_alloc(sizeof(*delta));

	if (delta)
		delta->alone = alone;
	return delta;
}

void gator_stack_delta_free(struct gator_stack_delta *delta)
{
	for (size_t i = 0; delta && i < SHADOWS; i++)
		free(delta->shadows[i]);
	free(delta);
}

static struct shadow *shadow_of(struct gator_stack_delta *delta, uint32_t tid, bool writing)
{
	struct shadow **shadow = &delta->shadows[tid % SHADOWS];

	if (!*shadow)
		*shadow = gator_alloc(sizeof(**shadow) + (writing ? sizeof((*shadow)->slots) : 0));
	return *shadow;
}

static uint32_t address_place(uint64_t address)
{
	return (uint32_t)address * 0x9e3779b1U >> (32 - ADDRESS_BITS);
}

static uint64_t pc_of(const struct gator_sample *sample)
{
	return sample->data[sample->counters + sample->kernel];
}

static inline uint64_t word_at(const struct writer *writer, size_t index)
{
	uint64_t wide;
	uint32_t narrow;

	if (writer->word == sizeof(wide)) {
		memcpy(&wide, writer->state->stack + index * sizeof(wide), sizeof(wide));
		return wide;
	}
	memcpy(&narrow, writer->state->stack + index * sizeof(narrow), sizeof(narrow));
	return narrow;
}

static inline bool points_up(uint64_t value, uint64_t address)
{
	return value - address < POINTER_REACH && !((value - address) & 3);
}

/* What is left of @value, which lies at @address, for the reader. */
static uint64_t sieve(const struct writer *writer, uint64_t value, uint64_t address)
{
	if (points_up(value, address))
		return value;
	value = writer->word == 8 ? gator_strip_signature(value) : value;
	return writer->process && gator_process_find(writer->process, value) ? value : 0;
}

static void put(struct writer *writer, int64_t number)
{
	writer->out = gator_pack(writer->out, number);
}

static void put_value(struct writer *writer, uint64_t value, uint64_t address)
{
	uint32_t place = address_place(value);

	if (!value) {
		put(writer, VALUE_ZERO);
	} else if (points_up(value, address)) {
		put(writer, VALUE_POINTER + (value - address) / 4);
	} else if (writer->delta->addresses[place] == value && !writer->delta->alone) {
		put(writer, -1 - (int64_t)place);
	} else {
		writer->delta->addresses[place] = value;
		put(writer, VALUE_ADDRESS);
		put(writer, value - writer->pc);
	}
}

static void put_register(struct writer *writer, uint64_t value)
{
	uint64_t sp = writer->state->registers.sp;

	put_value(writer, points_up(value, sp) ? value : 0, sp);
}

/* Returns the index of the first word from @index on that points at nothing further up the copy. */
static size_t skip_strings(const struct writer *writer, size_t index, size_t count)
{
	uint64_t start = writer->state->registers.sp + index * writer->word;

	for (size_t size = (count - index) * writer->word; index < count; index++)
		if (word_at(writer, index) - start >= size)
			break;
	return index;
}

/* Whether word @index is argc, with argv, envp and the auxiliary vector after it. */
static bool starts_arguments(const struct writer *writer, size_t index, size_t count)
{
	uint64_t argc = word_at(writer, index);
	size_t end;

	if (!argc || argc > ARGUMENTS_MAX)
		return false;
	end = skip_strings(writer, index + 1, count);
	if (end == count || end != index + 1 + argc || word_at(writer, end))
		return false;
	end = skip_strings(writer, end + 1, count);
	if (end == count || word_at(writer, end))
		return false;
	for (end++; end + 1 < count && word_at(writer, end) - 1 < AUXILIARY_TYPES; end += 2)
		if (word_at(writer, end) == AT_PAGESZ)
			return word_at(writer, end + 1) == (uint64_t)getpagesize();
	return false;
}

/* A main thread's frames end where its arguments and environment start. */
static size_t count_frames(const struct writer *writer, struct shadow *shadow, size_t count)
{
	uint64_t sp = writer->state->registers.sp;

	for (size_t i = count; !shadow->origin && count < GATOR_STACK_WORDS && i--;)
		if (starts_arguments(writer, i, count))
			shadow->origin = sp + i * writer->word;
	if (shadow->origin - sp < count * writer->word)
		return (shadow->origin - sp) / writer->word;
	return count;
}

static void put_changes(struct writer *writer, struct shadow *shadow, size_t count)
{
	uint64_t sp = writer->state->registers.sp;
	uint64_t first = sp / writer->word;
	size_t last = 0;

	if (!shadow->high || first < shadow->low)
		shadow->low = first;
	if (first + count > shadow->high)
		shadow->high = first + count;
	for (size_t i = 0; i < count; i++) {
		size_t slot = (first + i) % GATOR_STACK_WORDS;
		uint64_t value = word_at(writer, i);

		if (likely(value == shadow->seen[slot]))
			continue;
		shadow->seen[slot] = value;
		value = sieve(writer, value, sp + i * writer->word);
		if (value == shadow->slots[slot])
			continue;
		shadow->slots[slot] = value;
		put(writer, i + 1 - last);
		put_value(writer, value, sp + i * writer->word);
		last = i + 1;
	}
	put(writer, 0);
}

/* Most threads use a small part of their shadow, and the other pages are best left untouched. */
static void clear_for_writer(struct shadow *shadow)
{
	for (uint64_t i = 0; i < shadow->high - shadow->low && i < GATOR_STACK_WORDS; i++) {
		size_t slot = (shadow->low + i) % GATOR_STACK_WORDS;

		shadow->slots[slot] = shadow->seen[slot] = 0;
	}
	memset(shadow, 0, offsetof(struct shadow, slots));
}

uint8_t *gator_stack_delta_write(struct gator_stack_delta *delta, const struct gator_sample *sample,
				 const struct gator_process *process, uint8_t *out)
{
	const struct gator_user_state *state =
		(const void *)((const uint8_t *)sample + gator_user_state_offset(sample));
	struct writer writer = { .delta = delta,
				 .process = process,
				 .state = state,
				 .pc = pc_of(sample),
				 .word = gator_abi_word(sample->abi) };
	struct shadow *shadow = shadow_of(delta, sample->head.tid, true);
	uint64_t sp = state->registers.sp, end;
	uint32_t layout = process ? process->layout : 0;
	size_t count = sp % writer.word ? 0 : state->size / writer.word;
	bool fresh;

	if (!shadow)
		return NULL;
	fresh = delta->alone || shadow->tid != sample->head.tid;
	if (fresh) {
		clear_for_writer(shadow);
	} else if (shadow->layout != layout) {
		/* Words that were dropped may point at code now. */
		memcpy(shadow->seen, shadow->slots, sizeof(shadow->slots));
		shadow->origin = 0;
	}
	if (count > GATOR_STACK_WORDS)
		count = GATOR_STACK_WORDS;
	if (sample->head.tid == sample->pid)
		count = count_frames(&writer, shadow, count);
	end = sp + count * writer.word;

	writer.out = out;
	put(&writer, (end == shadow->end ? 0 : count + 1) * 2 + fresh);
	put(&writer, sp - shadow->sp);
	put_register(&writer, state->registers.fp);
	if (writer.word == 4)
		put_register(&writer, state->registers.thumb_fp);
	put_changes(&writer, shadow, count);
	shadow->tid = sample->head.tid;
	shadow->layout = layout;
	shadow->sp = sp;
	shadow->end = end;
	return writer.out;
}

static uint64_t get_value(struct gator_stack_delta *delta, struct gator_cursor *in, uint64_t pc,
			  uint64_t address)
{
	int64_t code = gator_cursor_packed(in);
	uint64_t value;

	if (code < 0)
		return delta->addresses[~(uint64_t)code % ARRAY_SIZE(delta->addresses)];
	if (code != VALUE_ADDRESS)
		return code == VALUE_ZERO ? 0 : address + (uint64_t)(code - VALUE_POINTER) * 4;
	value = pc + gator_cursor_packed(in);
	delta->addresses[address_place(value)] = value;
	return value;
}

int gator_stack_delta_read(struct gator_stack_delta *delta, const struct gator_sample *sample,
			   struct gator_stack *stack)
{
	size_t offset = gator_user_state_offset(sample);
	struct gator_cursor in = gator_cursor_over((const uint8_t *)sample + offset,
						   gator_record_size(&sample->head) - offset);
	struct shadow *shadow = shadow_of(delta, sample->head.tid, false);
	uint64_t head = gator_cursor_packed(&in), word = gator_abi_word(sample->abi);
	uint64_t pc, sp, count, gap;

	if (sample->user != 1)
		return -EPROTO;
	if (!shadow)
		return -ENOMEM;
	pc = pc_of(sample);
	if (head % 2)
		memset(shadow, 0, sizeof(*shadow));
	sp = shadow->sp += gator_cursor_packed(&in);
	if (head / 2)
		shadow->end = sp + (head / 2 - 1) * word;
	count = (shadow->end - sp) / word;
	if (count > GATOR_STACK_WORDS)
		return -EPROTO;

	*stack = (struct gator_stack){ { .sp = sp }, word, count, shadow->slots };
	stack->registers.fp = get_value(delta, &in, pc, sp);
	if (word == 4)
		stack->registers.thumb_fp = get_value(delta, &in, pc, sp);
	for (uint64_t next = 0; (gap = gator_cursor_packed(&in)); next += gap) {
		uint64_t address = sp + (next + gap - 1) * word;

		if (gap > count - next)
			return -EPROTO;
		shadow->slots[address / word % GATOR_STACK_WORDS] =
			get_value(delta, &in, pc, address);
	}
	return in.bad ? -EPROTO : 0;
}
