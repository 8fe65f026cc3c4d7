// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The table, the buffer and the address space, each against a plain model. */
#include "protocol/buffer.h"
#include "protocol/space.h"
#include "tests/unit/suite.h"

#define KEYS 300
#define PAGES 64

START_TEST(table_agrees_with_an_array)
{
	static char values[KEYS];
	struct gator_table table = { 0 };
	bool present[KEYS] = { false };
	unsigned int seed = _i;
	uint32_t count = 0, cursor = 0;

	for (int step = 0; step < 5000; step++) {
		int index = rand_r(&seed) % KEYS;
		uint64_t key = (uint64_t)index << (_i * 8);

		ck_assert_ptr_eq(gator_table_get(&table, key),
				 present[index] ? &values[index] : NULL);
		count -= present[index];
		present[index] = rand_r(&seed) % 2;
		count += present[index];
		if (present[index])
			ck_assert_int_eq(gator_table_set(&table, key, &values[index]), 0);
		else
			gator_table_remove(&table, key);
		ck_assert_uint_eq(table.count, count);
	}
	for (char *value; (value = gator_table_next(&table, &cursor)); count--)
		ck_assert(present[value - values]);
	ck_assert_uint_eq(count, 0);
	gator_table_clear(&table);
}
END_TEST

START_TEST(buffer_is_a_queue_of_bounded_size)
{
	struct gator_buffer buffer = { 0 };
	uint8_t written = 0, read = 0;
	unsigned int seed = _i;

	for (int step = 0; step < 2000; step++) {
		uint8_t piece[700];
		size_t size = rand_r(&seed) % sizeof(piece);

		for (size_t i = 0; i < size; i++)
			piece[i] = written++;
		ck_assert_int_eq(gator_buffer_append(&buffer, piece, size), 0);
		while (gator_buffer_size(&buffer) > 1000) {
			if (*(uint8_t *)gator_buffer_front(&buffer) != read++)
				ck_abort_msg("wrong byte at step %d", step);
			gator_buffer_consume(&buffer, 1);
		}
	}
	ck_assert_uint_le(buffer.capacity, 4096);
	ck_assert_ptr_null(gator_buffer_reserve(&buffer, SIZE_MAX - 8));
	gator_buffer_clear(&buffer);
}
END_TEST

struct page {
	bool mapped;
	uint64_t inode; /* 0 for anonymous memory */
	uint64_t offset;
};

static void check_space(const struct gator_space *space, const struct page *pages)
{
	for (uint64_t address = 0; address < PAGES; address++) {
		const struct gator_range *range = gator_space_find(space, address);
		const struct page *page = &pages[address];

		ck_assert_int_eq(range != NULL, page->mapped);
		if (!range)
			continue;
		ck_assert_uint_eq(range->file ? range->file->inode : 0, page->inode);
		if (range->file)
			ck_assert_uint_eq(address - range->start + range->offset, page->offset);
	}
}

static void map_at_random(struct gator_table *files, struct gator_space **space, struct page *pages,
			  unsigned int *seed)
{
	struct gator_mapping *mapping = calloc(1, sizeof(*mapping) + 8);
	struct gator_range range = { .start = rand_r(seed) % PAGES };

	range.end = range.start + 1 + rand_r(seed) % (PAGES - range.start) / (1 + rand_r(seed) % 8);
	range.offset = rand_r(seed) % 2 ? range.start : 1000;
	mapping->kind = GATOR_MAPPING_FILE;
	mapping->inode = rand_r(seed) % 4;
	range.file = mapping->inode ? gator_file_get(files, mapping) : NULL;
	ck_assert_int_ge(gator_space_map(files, space, &range), 0);
	ck_assert_int_eq(gator_space_map(files, space, &range), 0);
	for (uint64_t address = range.start; address < range.end; address++)
		pages[address] =
			(struct page){ true, mapping->inode, address - range.start + range.offset };
	gator_file_put(files, range.file);
	free(mapping);
}

START_TEST(mappings_replace_what_they_overlap_and_spare_a_fork)
{
	struct page pages[PAGES] = { 0 }, forked_pages[PAGES] = { 0 };
	struct gator_space *space = NULL, *forked = NULL;
	struct gator_table files = { 0 };
	unsigned int seed = _i;

	for (int step = 0; step < 60; step++) {
		if (step % 10 == 5) {
			gator_space_put(&files, forked);
			forked = gator_space_hold(space);
			memcpy(forked_pages, pages, sizeof(pages));
		}
		map_at_random(&files, &space, pages, &seed);
		check_space(space, pages);
		check_space(forked, forked_pages);
	}
	gator_space_put(&files, space);
	gator_space_put(&files, forked);
	ck_assert_uint_eq(files.count, 0);
	gator_table_clear(&files);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("containers");
	TCase *cases = tcase_create("containers");

	tcase_add_loop_test(cases, table_agrees_with_an_array, 0, 6);
	tcase_add_loop_test(cases, buffer_is_a_queue_of_bounded_size, 0, 2);
	tcase_add_loop_test(cases, mappings_replace_what_they_overlap_and_spare_a_fork, 0, 6);
	suite_add_tcase(suite, cases);
	return suite;
}
