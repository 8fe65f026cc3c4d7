// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A snapshot folder, as its files with a byte 0xfe between them; or, after a first byte of 0, a
 * capture's side file `trace`. Decoding the packets is OpenCSD's work, and is left out.
 */
#include <glib/gstdio.h>

#include "host/trace/trace.h"
#include "tests/fuzz/fuzz.h"

static const char *const names[] = { "snapshot.ini", "t.ini", "c.ini", "s.ini", "d.bin" };

static int read_folder(struct gator_trace *trace, const uint8_t *data, size_t size,
		       struct gator_error *error)
{
	g_autofree char *folder = g_dir_make_tmp("gator-fuzz-XXXXXX", NULL);
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	int result;

	for (size_t i = 0; i < ARRAY_SIZE(names) && size; i++) {
		const uint8_t *end = memchr(data, 0xfe, size);
		size_t length = end ? (size_t)(end - data) : size;

		g_ptr_array_add(paths, g_build_filename(folder, names[i], NULL));
		g_file_set_contents_full(paths->pdata[i], (const char *)data, (gssize)length,
					 G_FILE_SET_CONTENTS_NONE, 0600, NULL);
		data += length + !!end;
		size -= length + !!end;
	}
	result = gator_trace_read_snapshot(trace, folder, error);
	for (size_t i = 0; i < paths->len; i++)
		g_unlink(paths->pdata[i]);
	g_rmdir(folder);
	return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct gator_trace *trace = gator_trace_new();
	g_autoptr(GBytes) entries = size && !data[0] ? g_bytes_new(data + 1, size - 1) : NULL;
	struct gator_error error;

	if (!(entries ? gator_trace_read_entries(trace, entries, &error) :
			read_folder(trace, data, size, &error)))
		gator_trace_count(trace);
	gator_trace_free(trace);
	return 0;
}

void fuzz_make_seeds(void)
{
	g_autoptr(GByteArray) seed = g_byte_array_new();
	struct gator_trace_source source = {
		.head = { .type = GATOR_ENTRY_SOURCE, .words = sizeof(source) / 8 }, .id = 0x10
	};
	struct gator_trace_code code = {
		.head = { .type = GATOR_ENTRY_CODE, .words = sizeof(code) / 8 }, .end = 4096
	};
	struct gator_trace_data piece = {
		.head = { .type = GATOR_ENTRY_DATA, .words = sizeof(piece) / 8 + 4 }, .size = 32
	};
	uint8_t frames[32] = { [16] = 0x21, 1, 2, 3 };

	gator_trace_barrier(frames);
	FUZZ_ADD_TEXT(seed,
		      "[device_list]\na=c.ini\nb=s.ini ; why\n[trace]\nmetadata=t.ini\n\xfe"
		      "[trace_buffers]\nbuffers=b\n[b]\nname=B\nfile=d.bin\nformat=coresight\n"
		      "[source_buffers]\nS=B\n[core_trace_sources]\ncpu_1=S\n\xfe"
		      "[device]\nname=cpu_1\nclass=core\ntype=Cortex-R5\n"
		      "[dump]\nfile=d.bin\naddress=0x1000\nlength=16\noffset=4\n\xfe"
		      "[device]\nname=S\nclass=trace_source\ntype=PTM1.1\n[regs]\nETMCR(0x0)=0\n"
		      "ETMIDR=0x411CF312\nETMCCER=1\nETMTRACEIDR=0x10\n\xfe");
	fuzz_add(seed, frames, sizeof(frames));
	fuzz_seed(seed);

	fuzz_add_fixed(seed, 0, 1);
	fuzz_add(seed, &source, sizeof(source));
	fuzz_add(seed, &code, sizeof(code));
	fuzz_add(seed, &piece, sizeof(piece));
	fuzz_add(seed, frames, sizeof(frames));
	fuzz_seed(seed);
}
