// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The tables of the Exception Handling ABI for the Arm Architecture, which libdw does not read. */
#include "host/unwind/rule.h"

#define ENTRY_SIZE 8
#define CANNOT_UNWIND 1
#define COMPACT 0x80000000U
#define FINISH 0xb0

/* Unwinding instructions: bytes from the top of each word down. */
struct program {
	const struct gator_object *object;
	uint64_t address; /* of @word */
	uint32_t word;
	unsigned int bytes; /* left in @word */
	unsigned int words; /* left after it */
};

static uint64_t follow(uint64_t address, uint32_t relative)
{
	return (uint32_t)(address + gator_sign_extend(relative, 31));
}

/* Returns the address of the last entry that starts at or before @address, or 0. */
static uint64_t find_entry(const struct gator_object *object, uint64_t address)
{
	uint64_t low = 0, high = 0, found = 0;
	GElf_Phdr table = { 0 };

	for (int i = 0; !high && gelf_getphdr(object->code, i, &table); i++)
		if (table.p_type == PT_ARM_EXIDX)
			high = table.p_filesz / ENTRY_SIZE;
	while (low < high) {
		uint64_t middle = low + (high - low) / 2;
		uint64_t entry = table.p_vaddr + middle * ENTRY_SIZE;
		uint32_t start;

		if (!gator_object_word(object, entry, &start))
			return 0;
		if (follow(entry, start) <= address) {
			found = entry;
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return found;
}

static bool load(struct program *program, uint64_t address)
{
	program->address = address;
	return gator_object_word(program->object, address, &program->word);
}

static bool open_program(struct program *program, uint64_t entry)
{
	if (!entry || !load(program, entry + 4) || program->word == CANNOT_UNWIND)
		return false;
	if (!(program->word & COMPACT) && !load(program, follow(program->address, program->word)))
		return false;
	program->bytes = 3;
	if (!(program->word & COMPACT)) {
		/* The personality routines of GCC and Clang all have the instructions next. */
		if (!load(program, program->address + 4))
			return false;
		program->words = program->word >> 24;
	} else if (program->word >> 24 != COMPACT >> 24) {
		program->words = program->word >> 16 & 0xff;
		program->bytes = 2;
		return (program->word >> 24 & 0x7f) <= 2;
	}
	return true;
}

static unsigned int next_byte(struct program *program)
{
	if (!program->bytes) {
		if (!program->words || !load(program, program->address + 4))
			return FINISH;
		program->words--;
		program->bytes = 4;
	}
	return program->word >> 8 * --program->bytes & 0xff;
}

static void pop(struct gator_place *places, unsigned int mask)
{
	struct gator_place from = places[GATOR_SP];

	places[GATOR_SP] = gator_place_add(from, 4ULL * __builtin_popcount(mask));
	for (uint64_t offset = 0; mask; mask &= mask - 1, offset += 4) {
		enum gator_register popped = gator_register_of(EM_ARM, __builtin_ctz(mask));

		if (popped < GATOR_REGISTERS)
			places[popped] = gator_place_load(from, offset);
	}
}

static int64_t long_step(struct program *program)
{
	int64_t number = 0;

	for (int shift = 0; shift < 28; shift += 7) {
		unsigned int byte = next_byte(program);

		number |= (int64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return 0x204 + 4 * number;
	}
	return 0;
}

/* How far an instruction that restores no register of ours moves the stack pointer; 0 if bad. */
static int64_t step_of(struct program *program, unsigned int code)
{
	int64_t doubles = 8 * ((code & 7) + 1LL);

	if (code < 0x80)
		return (code & 0x40 ? -4 : 4) * ((code & 0x3f) + 1LL);
	if (code == 0xb1 || code == 0xc7)
		return 4LL * __builtin_popcount(next_byte(program) & 0xf);
	if (code == 0xb2)
		return long_step(program);
	if (code == 0xb3 || code == 0xc6 || code == 0xc8 || code == 0xc9)
		return 8 * ((next_byte(program) & 0xf) + 1LL) + (code == 0xb3 ? 4 : 0);
	if ((code & 0xf8) == 0xb8)
		return doubles + 4;
	return (code & 0xf8) == 0xc0 || (code & 0xf8) == 0xd0 ? doubles : 0;
}

static bool obey(struct program *program, unsigned int code, struct gator_place *places)
{
	enum gator_register source = gator_register_of(EM_ARM, code & 0xf);
	unsigned int mask;
	int64_t step;

	switch (code >> 4) {
	case 0x8:
		mask = (code & 0xf) << 12 | next_byte(program) << 4;
		pop(places, mask);
		return mask;
	case 0x9:
		if (source < GATOR_PC)
			places[GATOR_SP] = places[source];
		return source < GATOR_PC;
	case 0xa:
		pop(places, ((2U << (code & 7)) - 1) << 4 | (code & 8) << 11);
		return true;
	default:
		step = step_of(program, code);
		places[GATOR_SP] = gator_place_add(places[GATOR_SP], step);
		return step;
	}
}

bool gator_rule_from_exidx(const struct gator_stop *stop, struct gator_rule *rule)
{
	struct program program = { .object = stop->object };
	struct gator_place *places = rule->caller;

	if (stop->object->machine != EM_ARM ||
	    !open_program(&program, find_entry(stop->object, gator_stop_inside(stop))))
		return false;
	gator_places_init(places);
	for (unsigned int code; (code = next_byte(&program)) != FINISH;)
		if (!obey(&program, code, places))
			return false;
	if (places[GATOR_PC].kind == GATOR_PLACE_LOST)
		places[GATOR_PC] = places[GATOR_LINK];
	rule->kind = GATOR_RULE_TABLE;
	return true;
}
