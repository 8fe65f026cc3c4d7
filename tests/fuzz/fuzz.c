// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

#include "protocol/pack.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
	if (getenv("FUZZ_SEEDS"))
		fuzz_make_seeds();
	return 0;
}

void fuzz_seed(GByteArray *seed)
{
	g_autofree char *name = g_compute_checksum_for_data(G_CHECKSUM_SHA1, seed->data, seed->len);
	g_autofree char *path = g_build_filename(getenv("FUZZ_SEEDS"), name, NULL);

	if (!g_file_set_contents(path, (const char *)seed->data, seed->len, NULL))
		g_error("cannot write %s", path);
	g_byte_array_set_size(seed, 0);
}

void fuzz_add(GByteArray *seed, const void *bytes, size_t size)
{
	g_byte_array_append(seed, bytes, size);
}

void fuzz_add_fixed(GByteArray *seed, uint64_t value, size_t size)
{
	fuzz_add(seed, &value, size);
}

void fuzz_add_packed(GByteArray *seed, const int64_t *values, size_t count)
{
	uint8_t packed[GATOR_PACKED_MAX];

	for (size_t i = 0; i < count; i++)
		fuzz_add(seed, packed, gator_pack(packed, values[i]) - packed);
}

int fuzz_open(const void *bytes, size_t size)
{
	int fd = memfd_create("input", 0);

	if (pwrite(fd, bytes, size, 0) != (ssize_t)size)
		g_error("cannot make a file in memory: %s", g_strerror(errno));
	return fd;
}

void fuzz_touch(const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		(void)((const volatile uint8_t *)bytes)[i];
}
