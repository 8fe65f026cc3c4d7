// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* An agent's replies about symbols, each led by a 16-bit length, and the ELF files in them. */
#include <elf.h>
#include <unistd.h>

#include "protocol/collector.h"
#include "tests/fuzz/fuzz.h"

#define REPLIES_MAX 32

static int drop_request(void *context, const struct gator_fetch_request *request)
{
	(void)context;
	fuzz_touch(request, sizeof(*request));
	return 0;
}

static void missed(void *context, const struct gator_wanted *wanted, const char *reason)
{
	(void)context;
	fuzz_touch(wanted->path, strlen(wanted->path));
	fuzz_touch(reason, strlen(reason));
}

static void collect(struct gator_apc *apc, const uint8_t *data, size_t size)
{
	const struct gator_collector_options options = { .apc = apc,
							 .send = drop_request,
							 .missed = missed };
	struct gator_collector *collector = gator_collector_new(&options);
	g_autofree struct gator_file *file = g_malloc0(sizeof(*file) + 1);
	struct gator_error error;
	uint16_t length;

	file->kind = GATOR_MAPPING_FILE;
	file->cookie = 2;
	gator_collector_add(collector, file);
	gator_collector_finish(collector);
	for (int i = 0; i < REPLIES_MAX && size >= sizeof(length); i++) {
		memcpy(&length, data, sizeof(length));
		data += sizeof(length);
		size -= sizeof(length);
		if (length > size || gator_collector_step(collector, &error) ||
		    gator_collector_receive(collector, data, length, &error))
			break;
		data += length;
		size -= length;
	}
	gator_collector_free(collector);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *folder = g_dir_make_tmp("gator-fuzz-XXXXXX", NULL);
	g_autofree char *path = g_build_filename(folder, "run", NULL);
	struct gator_error error;
	struct gator_apc *apc;
	int result = gator_apc_create(&(struct gator_apc_options){ .path = path }, &apc, &error);

	assert(!result);
	collect(apc, data, size);
	/* A capture that was never committed is removed, so anything left lies outside it. */
	gator_apc_close(apc);
	result = rmdir(folder);
	assert(!result);
	return 0;
}

static void add_reply(GByteArray *seed, enum gator_fetch_reply kind, const void *body, size_t size)
{
	fuzz_add_fixed(seed, 1 + size, 2);
	fuzz_add_fixed(seed, kind, 1);
	fuzz_add(seed, body, size);
}

void fuzz_make_seeds(void)
{
	static const struct image {
		Elf64_Ehdr header;
		Elf64_Phdr segment;
		Elf64_Nhdr note;
		char name[4];
		char id[8];
	} image = {
		.header = { .e_ident = ELFMAG "\2\1", .e_phoff = sizeof(Elf64_Ehdr), .e_phnum = 1 },
		.segment = { .p_type = PT_NOTE,
			     .p_offset = offsetof(struct image, note),
			     .p_filesz = 24 },
		.note = { 4, 8, NT_GNU_BUILD_ID },
		.name = ELF_NOTE_GNU,
		.id = "../../x",
	};
	const struct gator_fetch_identity identity = { sizeof(image), 0x8000, { 8, "../../x" } };
	g_autoptr(GByteArray) seed = g_byte_array_new();
	const uint32_t pid = 100;

	add_reply(seed, GATOR_FETCH_IDENTITY, &identity, sizeof(identity));
	add_reply(seed, GATOR_FETCH_IDENTITY, &identity, sizeof(identity));
	add_reply(seed, GATOR_FETCH_DATA, &pid, sizeof(pid));
	add_reply(seed, GATOR_FETCH_DONE, "", 0);
	add_reply(seed, GATOR_FETCH_DATA, "0 T _stext\n", 11);
	add_reply(seed, GATOR_FETCH_DONE, "", 0);
	add_reply(seed, GATOR_FETCH_DATA, &image, sizeof(image));
	add_reply(seed, GATOR_FETCH_DONE, "", 0);
	add_reply(seed, GATOR_FETCH_FAILED, "gone", 4);
	fuzz_seed(seed);
}
