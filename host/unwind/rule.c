// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Chooses among the sources of rules, and keeps each rule by its address. */
#include "host/unwind/rule.h"

/* The code at a file's entry point has made its calls within so many bytes. */
#define ENTRY_BYTES 64

/* Where the kernel saves registers for a signal handler, from the stack pointer. */
#define SIGINFO_BYTES 128
#define ARM_SIGNAL_R0 32
#define ARM64_SIGNAL_X0 (SIGINFO_BYTES + 184)

enum gator_register gator_register_of(int machine, uint64_t number)
{
	static const uint64_t x86[] = { 7, 6, 3, UINT64_MAX, 16 };
	static const uint64_t arm[] = { 13, 11, 7, 14, 15 };
	static const uint64_t arm64[] = { 31, 29, UINT64_MAX, 30, 32 };
	const uint64_t *numbers = machine == EM_X86_64 ? x86 : machine == EM_ARM ? arm : arm64;
	enum gator_register found = GATOR_SP;

	while (found < GATOR_REGISTERS && numbers[found] != number)
		found++;
	return found;
}

void gator_rule_of_record(struct gator_rule *rule)
{
	struct gator_place fp = gator_place_value(GATOR_FP, 0);

	rule->kind = GATOR_RULE_RECORD;
	gator_places_init(rule->caller);
	rule->caller[GATOR_SP] = gator_place_add(fp, 16);
	rule->caller[GATOR_FP] = gator_place_load(fp, 0);
	rule->caller[GATOR_PC] = gator_place_load(fp, 8);
}

/* 0 where the file has no such code. */
static uint32_t word_at(const struct gator_stop *stop, uint64_t address)
{
	uint32_t word = 0;

	gator_object_word(stop->object, address, &word);
	return word;
}

/* Where r0 or x0 is saved, if the two instructions at @address return from a signal; else 0. */
static int signal_registers(const struct gator_stop *stop, uint64_t address)
{
	uint32_t first = word_at(stop, address), second = word_at(stop, address + 4), call = 0;

	if (stop->object->machine == EM_AARCH64) /* mov x8, #139; svc 0 */
		return first == 0xd2801168 && second == 0xd4000001 ? ARM64_SIGNAL_X0 : 0;
	/* mov r7, #call; svc 0, as Arm or Thumb, and as Thumb-2 */
	if ((first >> 8 == 0xe3a070 && second == 0xef000000) || first >> 8 == 0xdf0027)
		call = first & 0xff;
	else if ((first & 0xff00ffff) == 0x0700f04f && (second & 0xffff) == 0xdf00)
		call = first >> 16 & 0xff;
	return call == 119 ? ARM_SIGNAL_R0 : call == 173 ? SIGINFO_BYTES + ARM_SIGNAL_R0 : 0;
}

/* The trampolines of Arm's C libraries and of the arm64 vDSO have no usable tables. */
static bool from_trampoline(const struct gator_stop *stop, struct gator_rule *rule)
{
	int machine = stop->object->machine, word = machine == EM_ARM ? 4 : 8;
	int first = 0;

	for (int back = 0; !first && back <= (stop->interrupted ? 4 : 0); back += 2)
		first = signal_registers(stop, stop->address - back);
	if (!first)
		return false;
	rule->kind = GATOR_RULE_SIGNAL;
	gator_places_init(rule->caller);
	for (int number = 0; number <= 32; number++) {
		enum gator_register saved = gator_register_of(machine, number);

		if (saved < GATOR_REGISTERS)
			rule->caller[saved] = gator_place_load(gator_place_value(GATOR_SP, first),
							       (uint64_t)number * word);
	}
	return true;
}

/* perf does not give the CPSR. Most Arm instructions have the condition "always". */
static bool looks_like_thumb(const struct gator_stop *stop)
{
	const struct gator_symbol *symbol = gator_object_symbol(stop->object, stop->address);
	int always = 0;

	if (stop->address & 2)
		return true;
	if (symbol && !symbol->stub)
		return symbol->thumb;
	if (symbol)
		return (word_at(stop, stop->address) & 0xffff) == 0x4778; /* bx pc */
	for (int64_t i = -8; i < 8; i++)
		always += word_at(stop, stop->address + 4 * i) >> 28 == 0xe;
	return always < 9;
}

static const struct gator_symbol *function_of(const struct gator_stop *stop)
{
	return gator_object_symbol(stop->object, gator_stop_inside(stop));
}

static bool starts_thread(const struct gator_stop *stop)
{
	static const char *const starters[] = {
		"main",	   "__libc_start_main", "__libc_start_main_impl", "__libc_start_call_main",
		"_start",  "start_thread",	"libc_start_main_stage2", "clone",
		"__clone", "runtime.goexit",	"runtime.goexit.abi0",	  NULL,
	};
	/* In a stripped glibc, the two that have no name lie just before these. */
	static const char *const followers[] = { "__libc_start_main", "pthread_create", NULL };
	const struct gator_symbol *symbol = function_of(stop);
	const GArray *symbols = stop->object->symbols;
	size_t next = gator_addresses_after(symbols, stop->address);
	g_autofree char *name = NULL;

	if (!symbol && next < symbols->len && !stop->object->symtab)
		name = g_strdup(g_array_index(symbols, struct gator_symbol, next).name);
	else if (symbol)
		name = g_strdup(symbol->name);
	return name &&
	       g_strv_contains(symbol ? starters : followers, g_strdelimit(name, "@", '\0'));
}

static bool is_entry_code(const struct gator_stop *stop)
{
	const struct gator_symbol *symbol = function_of(stop);
	GElf_Ehdr file;

	return gelf_getehdr(stop->object->code, &file) && file.e_entry &&
	       stop->address - (file.e_entry & ~1ULL) <= ENTRY_BYTES &&
	       (!symbol || symbol->start <= file.e_entry || !symbol->sized);
}

/* bti c, or the nop that stands in its place. */
static bool is_landing_pad(const struct gator_stop *stop)
{
	uint32_t code = word_at(stop, stop->address);

	return code == 0xd503245f || code == 0xd503201f;
}

static void find_for_x86(const struct gator_stop *stop, struct gator_rule *rule)
{
	const struct gator_symbol *symbol = function_of(stop);
	uint32_t code = word_at(stop, stop->address);
	uint64_t start = symbol ? symbol->start : 0;
	int pushed = -1;

	if (symbol && word_at(stop, start) == 0xfa1e0ff3) /* endbr64 */
		start += 4;
	/* push %rbp; mov %rsp, %rbp */
	rule->framed = symbol && word_at(stop, start) == 0xe5894855;
	if (stop->interrupted && rule->framed && stop->address == start + 1)
		pushed = 8;
	/* At a function's start, a ret, or a PLT's jump. */
	else if (stop->interrupted &&
		 (stop->address <= start || (code & 0xff) == 0xc3 || (code & 0xffff) == 0x25ff))
		pushed = 0;
	if (pushed < 0) {
		gator_rule_of_record(rule);
		return;
	}
	rule->kind = GATOR_RULE_TABLE;
	gator_places_init(rule->caller);
	rule->caller[GATOR_SP] = gator_place_value(GATOR_SP, pushed + 8);
	rule->caller[GATOR_PC] = gator_place_load(gator_place_value(GATOR_SP, 0), pushed);
}

static void find(const struct gator_search *search, const struct gator_stop *stop,
		 struct gator_rule *rule)
{
	int machine = stop->object->machine;
	bool arm = machine == EM_ARM || machine == EM_AARCH64;

	/* Some compilers leave epilogues out of their tables. */
	if (arm && (from_trampoline(stop, rule) ||
		    (stop->interrupted && gator_rule_from_exit(stop, true, rule))))
		return;
	if (gator_rule_from_cfi(search, stop, rule) ||
	    (!stop->interrupted && gator_rule_from_exidx(stop, rule)))
		return;
	if (is_entry_code(stop))
		rule->kind = GATOR_RULE_ROOT;
	else if (machine == EM_X86_64)
		find_for_x86(stop, rule);
	else if (arm && (rule->starts_thread || !gator_rule_from_exit(stop, false, rule)) &&
		 !gator_rule_from_entry(stop, rule) && machine == EM_AARCH64)
		gator_rule_of_record(rule);
	if (!rule->kind && rule->starts_thread)
		rule->kind = GATOR_RULE_ROOT;
	/* A function that never returns is seldom interrupted in its prologue. */
	if (!rule->kind && gator_rule_from_exidx(stop, rule))
		rule->kind = GATOR_RULE_CODE;
}

const struct gator_rule *gator_rule_at(const struct gator_search *search,
				       struct gator_object *object, uint64_t offset,
				       bool interrupted)
{
	uint64_t key = offset << 1 | interrupted;
	struct gator_rule *rule = gator_table_get(&object->rules, key);
	struct gator_stop stop = { object, 0, interrupted, false };

	if (likely(rule))
		return rule;
	rule = g_new0(struct gator_rule, 1);
	gator_table_put(&object->rules, key, rule);
	stop.thumb = object->machine == EM_ARM && (offset & 1);
	if (!object->code || !gator_object_address(object, offset - stop.thumb, &stop.address))
		return rule;
	if (object->machine == EM_ARM && interrupted && !stop.thumb)
		stop.thumb = looks_like_thumb(&stop);
	rule->starts_thread = starts_thread(&stop);
	/* glibc's lazy binding describes what the PLT has pushed only after its landing pad. */
	if (object->machine == EM_AARCH64 && interrupted && is_landing_pad(&stop))
		stop.address += 4;
	rule->follows_call = object->machine != EM_X86_64 && !interrupted &&
			     gator_link_follows_call(object, stop.address, stop.thumb);
	find(search, &stop, rule);
	return rule;
}
