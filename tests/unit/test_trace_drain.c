// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Draining a sink's RAM, and an AUX area. Word n of the trace has the value n. */
#include "daemon/trace/chunk.h"
#include "driver/coresight/drain.c"
#include "tests/unit/suite.h"

#define WORDS_MAX 40000

static uint32_t memory[WORDS_MAX], position;
static uint64_t piece_room[(sizeof(struct gator_trace_data) + GATOR_TRACE_PIECE_MAX) / 8];
static struct gator_trace_data *const piece = (struct gator_trace_data *)piece_room;

static struct {
	uint32_t words[WORDS_MAX];
	uint32_t size;
	uint32_t lost;
	uint8_t flags;
} out;

static void seek(struct gator_ram *ram, uint32_t to)
{
	if (to % ram->alignment || to >= ram->size)
		ck_abort_msg("seek to %u", to);
	position = to;
}

static uint32_t next(struct gator_ram *ram)
{
	uint32_t word = memory[position / 4];

	position = (position + 4) % ram->size;
	return word;
}

static int collect(struct gator_drain *drain)
{
	(void)drain;
	memcpy((uint8_t *)out.words + out.size, piece->bytes, piece->size);
	out.size += piece->size;
	out.lost += piece->lost;
	out.flags |= piece->flags;
	return 0;
}

/* Whether the output is an optional barrier and then the words that end just before @end. */
static bool ends_at(uint32_t end, bool barrier)
{
	uint32_t count = out.size / 4;

	for (uint32_t i = 0; i < count; i++)
		if (out.words[i] !=
		    (barrier && i < 4 ? GATOR_TRACE_BARRIER_WORD : end / 4 - (count - i)))
			return false;
	return true;
}

static void drain_and_check(uint32_t size, uint32_t alignment, uint32_t start, uint32_t written,
			    size_t room, bool follows)
{
	struct gator_ram ram = { size, alignment, start, (start + written) % size, written >= size,
				 seek, next,	  NULL };
	struct gator_drain drain = { room, follows, piece, collect };
	uint32_t held = written < size ? written : size;
	uint32_t end = written - written % alignment;
	uint32_t oldest = (written - held + alignment - 1) / alignment * alignment;
	uint32_t fits = room < 16 ? 0 : (room - 16) / alignment * alignment;
	uint32_t kept = end - oldest < fits ? end - oldest : fits;
	bool barrier = kept && (follows || ram.wrapped || kept < held);

	for (uint32_t at = 0; at < written; at += 4)
		memory[(start + at) % size / 4] = at / 4;
	out.size = out.lost = out.flags = 0;
	if (gator_drain(&ram, &drain) || out.size != kept + 16 * barrier || out.size > room ||
	    out.lost != held - kept || !ends_at(end, barrier) ||
	    out.flags != (barrier * GATOR_TRACE_BREAK | ram.wrapped * GATOR_TRACE_WRAPPED))
		ck_abort_msg("start %u, %u written, room %zu: got %u, lost %u, flags %u", start,
			     written, room, out.size, out.lost, out.flags);
}

START_TEST(the_newest_whole_frames_are_kept_at_every_position_and_room)
{
	const uint32_t alignment = 16 << _i, size = 6 * alignment;

	for (uint32_t start = 0; start < size; start += alignment)
		for (uint32_t written = 0; written <= 3 * size; written += 4)
			for (size_t room = 0; room <= size + 40; room += 4)
				drain_and_check(size, alignment, start, written, room, room % 8);
}
END_TEST

START_TEST(a_large_ram_comes_in_pieces_and_wild_pointers_are_refused)
{
	struct gator_ram wild = { 64, 16, 0, 64, false, seek, next, NULL };

	drain_and_check(131072, 16, 0, 131072 + 4096, 1 << 20, false);
	ck_assert_int_eq(gator_drain(&wild, &(struct gator_drain){ 99, false, piece, collect }),
			 -ERANGE);
}
END_TEST

static int collect_record(struct gator_sink *sink, uint32_t stream, const void *record, size_t size)
{
	(void)sink;
	ck_assert_uint_eq(stream, GATOR_STREAM_TRACE);
	ck_assert(gator_record_valid(record, size));
	return collect(NULL);
}

START_TEST(an_aux_chunk_crosses_the_end_of_its_area_and_sheds_a_ragged_front)
{
	const uint32_t area_size = 65536, start = 60000, size = 48000 + 4 * _i;
	struct gator_chunk chunk = {
		(uint8_t *)memory, area_size, 3ULL * area_size + start, size, 1, piece
	};
	struct gator_sink sink = { .push = collect_record };

	for (uint32_t at = 0; at < size; at += 4)
		memory[(start + at) % area_size / 4] = at / 4;
	piece->flags = GATOR_TRACE_BREAK;
	ck_assert_int_eq(gator_chunk_send(&chunk, &sink), 0);
	ck_assert_uint_eq(out.lost, _i ? 16 + 4 * _i : 0);
	ck_assert_uint_eq(out.size, 16 + size - out.lost);
	ck_assert(ends_at(size, true));
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("trace drain");
	TCase *cases = tcase_create("drain");

	tcase_add_loop_test(cases, the_newest_whole_frames_are_kept_at_every_position_and_room, 0,
			    2);
	tcase_add_test(cases, a_large_ram_comes_in_pieces_and_wild_pointers_are_refused);
	tcase_add_loop_test(
		cases, an_aux_chunk_crosses_the_end_of_its_area_and_sheds_a_ragged_front, 0, 4);
	suite_add_tcase(suite, cases);
	return suite;
}
