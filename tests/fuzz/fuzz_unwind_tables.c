// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* An ELF image, whose tables and code are asked for the rule at each of its first addresses. */
#include <unistd.h>

#include "host/unwind/check.h"
#include "host/unwind/rule.h"
#include "tests/fuzz/fuzz.h"

#define CODE 256
#define CODE_SIZE 32
#define TABLE (CODE + CODE_SIZE)
#define SIZE 512

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char root[] = "/";
	char *roots[] = { root, NULL };
	int fd = fuzz_open(data, size);
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
	struct gator_model *model = gator_model_new();
	struct gator_object *object;
	struct gator_search search;

	gator_search_init(&search, model,
			  &(struct gator_symbol_options){ .sysroots = roots, .offline = true });
	object = gator_object_new(
		&search, &(struct gator_image){ .name = path, .kind = GATOR_IMAGE_FILE }, NULL);
	for (uint64_t i = 0; i < 2 * CODE_SIZE; i++) {
		const struct gator_rule *rule = gator_rule_at(&search, object, CODE + i / 2, i % 2);

		for (int place = 0; rule->kind && place < GATOR_REGISTERS; place++)
			assert(!rule->caller[place].kind || rule->caller[place].base < GATOR_PC);
		gator_check_caller(&search, (struct gator_spot){ object, CODE + i / 2 }, false);
	}
	gator_object_free(object);
	gator_search_clear(&search);
	gator_model_free(model);
	close(fd);
	return 0;
}

/* One segment loads the whole file, and the next is the table. */
static void add_headers(GByteArray *seed, int machine)
{
	size_t word = machine == EM_ARM ? 4 : 8;

	FUZZ_ADD_TEXT(seed, ELFMAG);
	fuzz_add_fixed(seed, 0x010100 | word / 4, 4);
	fuzz_add_fixed(seed, 0, 8);
	fuzz_add_fixed(seed, ET_DYN | machine << 16 | 1ULL << 32, 8);
	fuzz_add_fixed(seed, 0, word);
	fuzz_add_fixed(seed, 40 + 3 * word, word);
	fuzz_add_fixed(seed, 0, word);
	fuzz_add_fixed(seed, (40 + 3 * word) << 32 | (8 + 6 * word) << 48, 8);
	fuzz_add_fixed(seed, 2, 8);
	for (int table = 0; table < 2; table++) {
		fuzz_add_fixed(seed,
			       !table	 ? PT_LOAD :
			       word == 4 ? PT_ARM_EXIDX :
					   PT_GNU_EH_FRAME,
			       word);
		for (int i = 0; i < 3; i++)
			fuzz_add_fixed(seed, table ? TABLE : 0, word);
		for (int i = 0; i < (word == 4 ? 4 : 3); i++)
			fuzz_add_fixed(seed, table ? 16 : SIZE, word);
	}
}

static void pad(GByteArray *seed, size_t size)
{
	while (seed->len < size)
		fuzz_add_fixed(seed, 0, 1);
}

static void add_seed(GByteArray *seed, int machine, const char *code, size_t size)
{
	add_headers(seed, machine);
	pad(seed, CODE);
	fuzz_add(seed, code, size);
	pad(seed, TABLE);
	if (machine == EM_ARM) {
		/* One entry in line, and one in the words that follow the index. */
		FUZZ_ADD_TEXT(seed, "\xe0\xff\xff\x7f\xb0\xa8\x01\x80\xe8\xff\xff\x7f\x04\0\0\0"
				    "\x41\x97\x01\x81\xb0\x08\x84\xd0");
	} else {
		/* .eh_frame_hdr with no index, a CIE, and an FDE with an expression. */
		FUZZ_ADD_TEXT(
			seed,
			"\x01\x1b\xff\xff\x0c\0\0\0\0\0\0\0\0\0\0\0"
			"\x14\0\0\0\0\0\0\0\x01zR\0\x01\x78\x10\x01\x1b\x0c\x07\x08\x90\x01\0\0"
			"\x20\0\0\0\x1c\0\0\0\xb0\xff\xff\xff\x10\0\0\0\0\x41\x0e\x10\x86\x02"
			"\x44\x0f\x0b\x77\x08\x80\0\x3f\x1a\x3b\x2a\x33\x24\x22");
	}
	pad(seed, SIZE);
	fuzz_seed(seed);
}

#define ADD_SEED(seed, machine, code) add_seed(seed, machine, code, sizeof(code) - 1)

void fuzz_make_seeds(void)
{
	g_autoptr(GByteArray) seed = g_byte_array_new();

	/* Each is a prologue, a call and an epilogue. */
	ADD_SEED(seed, EM_ARM, "\x10\xb5\x82\xb0\x08\xb1\0\xf0\x02\xf8\x02\xb0\xbd\xe8\x10\x80");
	ADD_SEED(seed, EM_ARM,
		 "\0\x48\x2d\xe9\x04\xb0\x8d\xe2\0\0\0\xeb\x04\xd0\x4b\xe2\0\x88\xbd\xe8");
	ADD_SEED(seed, EM_AARCH64, "\xfd\x7b\xbf\xa9\x01\0\0\x94\xfd\x7b\xc1\xa8\xc0\x03\x5f\xd6");
	ADD_SEED(seed, EM_X86_64, "\x55\x48\x89\xe5\xe8\0\0\0\0\x5d\xc3");
}
