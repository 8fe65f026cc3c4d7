// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/pack.h"
#include "tests/unit/suite.h"

#define VECTOR(value, bytes)                      \
	{                                         \
		(value), bytes, sizeof(bytes) - 1 \
	}

static const struct vector {
	int64_t value;
	const char *bytes;
	size_t size;
} vectors[] = {
	VECTOR(0, "\x00"),
	VECTOR(63, "\x3f"),
	VECTOR(64, "\xc0\x00"),
	VECTOR(127, "\xff\x00"),
	VECTOR(128, "\x80\x01"),
	VECTOR(8191, "\xff\x3f"),
	VECTOR(8192, "\x80\xc0\x00"),
	VECTOR(1000000000, "\x80\x94\xeb\xdc\x03"),
	VECTOR(0xc0008000, "\x80\x80\x82\x80\x0c"),
	VECTOR(INT64_MAX, "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x00"),
	VECTOR(-1, "\x7f"),
	VECTOR(-64, "\x40"),
	VECTOR(-65, "\xbf\x7f"),
	VECTOR(-8192, "\x80\x40"),
	VECTOR(-8193, "\xff\xbf\x7f"),
	VECTOR(INT32_MAX, "\xff\xff\xff\xff\x07"),
	VECTOR(INT32_MIN, "\x80\x80\x80\x80\x78"),
	VECTOR(UINT32_MAX, "\xff\xff\xff\xff\x0f"),
	VECTOR((int64_t)0xffffffc000080000, "\x80\x80\xa0\x80\x80\x78"),
	VECTOR(INT64_MIN, "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x7f"),
};

START_TEST(a_vector_packs_and_unpacks)
{
	const struct vector *vector = &vectors[_i];
	const uint8_t *bytes = (const uint8_t *)vector->bytes;
	uint8_t packed[GATOR_PACKED_MAX];
	int64_t value = 1;

	ck_assert_int_eq(gator_pack(packed, vector->value) - packed, vector->size);
	ck_assert_mem_eq(packed, bytes, vector->size);
	ck_assert_ptr_eq(gator_unpack(bytes, bytes + vector->size, &value), bytes + vector->size);
	ck_assert_int_eq(value, vector->value);
	for (size_t cut = 0; cut < vector->size; cut++)
		ck_assert_ptr_null(gator_unpack(bytes, bytes + cut, &value));
}
END_TEST

START_TEST(values_around_each_power_of_two_come_back)
{
	for (int step = 0; step < 10; step++) {
		uint64_t near = (1ULL << _i) + step / 2 - 2;
		int64_t value = (int64_t)(step % 2 ? -near : near);
		uint8_t packed[GATOR_PACKED_MAX];
		uint8_t *end = gator_pack(packed, value);
		int64_t back = ~value;

		ck_assert_ptr_eq(gator_unpack(packed, end, &back), end);
		ck_assert_int_eq(back, value);
	}
}
END_TEST

START_TEST(an_integer_of_eleven_bytes_is_refused)
{
	uint8_t bytes[GATOR_PACKED_MAX + 1] = { 0 };
	int64_t value;

	memset(bytes, 0x80, GATOR_PACKED_MAX);
	ck_assert_ptr_null(gator_unpack(bytes, bytes + sizeof(bytes), &value));
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("pack");
	TCase *tests = tcase_create("pack");

	tcase_add_loop_test(tests, a_vector_packs_and_unpacks, 0, ARRAY_SIZE(vectors));
	tcase_add_loop_test(tests, values_around_each_power_of_two_come_back, 0, 64);
	tcase_add_test(tests, an_integer_of_eleven_bytes_is_refused);
	suite_add_tcase(suite, tests);
	return suite;
}
