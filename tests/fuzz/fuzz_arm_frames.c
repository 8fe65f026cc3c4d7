// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A data file with the perf frames of Arm's gatord, into the model. */
#include <linux/perf_event.h>

#include "protocol/frame.h"
#include "tests/fuzz/host_side.h"

#define KEY 4
#define ID 77
#define THREAD (100ULL << 32 | 100)

static const char captured[] =
	"<captured version='1' protocol='780' type='Perf'>"
	"<target name='board' sample_rate='1009' cores='2' cpuid='0xd03'/><counters>"
	"<counter key='0x4' type='ARMv8_Cortex_A53_ccnt' event='0x11'/>"
	"<counter key='0x6' type='Linux_power_cpu_freq'/></counters></captured>";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_read_capture(captured, data, size);
	return 0;
}

/* Moves @part into @whole, behind its length. */
static void enclose(GByteArray *whole, GByteArray *part)
{
	fuzz_add_fixed(whole, part->len, 4);
	fuzz_add(whole, part->data, part->len);
	g_byte_array_set_size(part, 0);
}

static void add_summary(GByteArray *frame)
{
	FUZZ_ADD_PACKED(frame, GATOR_FRAME_SUMMARY, GATOR_CODE_SUMMARY,
			sizeof(GATOR_SUMMARY_CHECK) - 1);
	FUZZ_ADD_TEXT(frame, GATOR_SUMMARY_CHECK);
	FUZZ_ADD_PACKED(frame, 1, 1, 1);
	FUZZ_ADD_TEXT(frame, "\6nosync\0\0");
}

static void add_attributes(GByteArray *frame, uint32_t type, uint64_t config)
{
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = config,
		.sample_period = 1000000,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN |
			       PERF_SAMPLE_RAW,
		.read_format = PERF_FORMAT_ID | PERF_FORMAT_GROUP,
		.sample_id_all = 1,
	};

	FUZZ_ADD_PACKED(frame, GATOR_FRAME_PROC, 0, 1);
	fuzz_add(frame, &attr, sizeof(attr));
	FUZZ_ADD_PACKED(frame, KEY, 2, 1, ID, KEY);
	FUZZ_ADD_TEXT(frame, "\3name: sched_switch\nID: 9\n"
			     " prev_state; offset:0; size:2;\n next_pid; offset:2; size:2;\n\0");
	FUZZ_ADD_TEXT(frame, "\3name: cpu_frequency\nID: 10\n"
			     " state; offset:0; size:2;\n cpu_id; offset:2; size:2;\n\0");
	FUZZ_ADD_PACKED(frame, 4, 100, 100);
	FUZZ_ADD_TEXT(frame, "400000-500000 r-xp 00000000 08:01 12 /bin/work\n\0");
	FUZZ_ADD_PACKED(frame, GATOR_CODE_PROC_THREAD, 100, 100);
	FUZZ_ADD_TEXT(frame, "/bin/work\0work\0");
	FUZZ_ADD_PACKED(frame, 10, 5, 0, 6, 1200, -1);
}

/* A perf record of these words, with the thread, time and id behind them unless it is a sample. */
#define ADD_RECORD(block, type, ...)                              \
	add_record(block, type, (const int64_t[]){ __VA_ARGS__ }, \
		   sizeof((const int64_t[]){ __VA_ARGS__ }) / 8)

static void add_record(GByteArray *block, int64_t type, const int64_t *words, size_t count)
{
	bool sample = type == PERF_RECORD_SAMPLE;
	int64_t size = 8 * ((int64_t)count + (sample ? 1 : 4));

	FUZZ_ADD_PACKED(block, type | (int64_t)PERF_RECORD_MISC_USER << 32 | size << 48);
	fuzz_add_packed(block, words, count);
	if (!sample)
		FUZZ_ADD_PACKED(block, THREAD, 1000 + block->len, ID);
}

static void add_records(GByteArray *frame)
{
	g_autoptr(GByteArray) block = g_byte_array_new();

	ADD_RECORD(block, PERF_RECORD_FORK, THREAD, THREAD, 900);
	ADD_RECORD(block, PERF_RECORD_COMM, THREAD, 0x6b726f77);
	ADD_RECORD(block, PERF_RECORD_MMAP, THREAD, 0x600000, 0x1000, 0, 0x62696c2f);
	ADD_RECORD(block, PERF_RECORD_MMAP2, THREAD, 0x700000, 0x1000, 0, 8, 5, 0, 5, 0x62696c2f);
	for (int64_t i = 1; i <= 2; i++)
		ADD_RECORD(block, PERF_RECORD_SAMPLE, ID, 0x400100, THREAD, 2000 * i, 1, 500 * i,
			   ID, 5, PERF_CONTEXT_KERNEL, -4096, PERF_CONTEXT_USER, 0x400100, 0x600200,
			   4 | 1LL << 32);
	ADD_RECORD(block, PERF_RECORD_SWITCH_CPU_WIDE, THREAD);
	ADD_RECORD(block, PERF_RECORD_LOST, ID, 3);
	ADD_RECORD(block, PERF_RECORD_EXIT, THREAD, THREAD, 9000);
	FUZZ_ADD_PACKED(frame, GATOR_FRAME_PERF_DATA, 0);
	enclose(frame, block);
}

void fuzz_make_seeds(void)
{
	static const uint32_t events[][2] = {
		{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
		{ PERF_TYPE_RAW, 0x11 },
		{ PERF_TYPE_TRACEPOINT, 9 },
		{ PERF_TYPE_TRACEPOINT, 10 },
	};
	g_autoptr(GByteArray) frame = g_byte_array_new();
	g_autoptr(GByteArray) seed = g_byte_array_new();

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		add_summary(frame);
		enclose(seed, frame);
		add_attributes(frame, events[i][0], events[i][1]);
		enclose(seed, frame);
		add_records(frame);
		enclose(seed, frame);
		fuzz_seed(seed);
	}
}
