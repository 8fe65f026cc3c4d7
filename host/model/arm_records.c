// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Linux perf records, as Arm's gatord stores them, into our records and counter values. */
#include "host/model/arm.h"

/* The masks of user registers that Arm's gatord asks for, and the link register in each ABI. */
#define ARM64_REGISTERS 0x1ffffffffULL
#define ARM_REGISTERS 0xffffULL
#define ARM64_LINK 30
#define ARM_LINK 14
/* sched_switch's prev_state: the bits that name a sleep, and the uninterruptible one. */
#define STATE_SLEEPS 0xff
#define STATE_DISK 2
#define SYNC_NAME "gds-"
#define BUILD_ID_ROOM 20

struct perf_record {
	struct gator_arm *arm;
	uint32_t cpu;
	struct perf_event_header header;
	struct gator_cursor in;
	const struct gator_arm_event *event;
	uint32_t pid;
	uint32_t tid;
	uint64_t perf_time;
	int64_t time;
};

static uint64_t word(struct perf_record *record)
{
	return gator_cursor_fixed(&record->in, 8);
}

static uint32_t half(struct perf_record *record)
{
	return gator_cursor_fixed(&record->in, 4);
}

/* Reads a word that is there only if the event has @bit in its sample_type. */
static uint64_t field(const struct perf_record *record, struct gator_cursor *in, uint64_t bit)
{
	return record->event->attr.sample_type & bit ? gator_cursor_fixed(in, 8) : 0;
}

static uint32_t stream_of(const struct perf_record *record)
{
	return GATOR_STREAM_CPU0 + record->cpu;
}

/* Finds the event, the thread and the time, and leaves record->in where it was. */
static bool identify(struct perf_record *record)
{
	const uint64_t trailer = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
				 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
	bool sample = record->header.type == PERF_RECORD_SAMPLE;
	size_t size = gator_cursor_left(&record->in);
	struct gator_cursor in = record->in;
	const struct gator_arm_id *id;
	uint64_t ids;

	gator_cursor_bytes(&in, !sample ? size - 8 : record->arm->identified ? 0 : 24);
	id = gator_table_get(&record->arm->ids, gator_cursor_fixed(&in, 8));
	record->event = id ? gator_table_get(&record->arm->events, (uint32_t)id->key) : NULL;
	if (in.bad || !record->event)
		return false;

	in = record->in;
	if (sample) {
		field(record, &in, PERF_SAMPLE_IDENTIFIER);
		field(record, &in, PERF_SAMPLE_IP);
	} else {
		gator_cursor_bytes(
			&in,
			size - 8 * __builtin_popcountll(record->event->attr.sample_type & trailer));
	}
	ids = field(record, &in, PERF_SAMPLE_TID);
	record->pid = ids;
	record->tid = ids >> 32;
	/* A thread that has been reaped shows as -1. */
	if (record->tid == UINT32_MAX)
		record->tid = record->pid == UINT32_MAX ? 0 : record->pid;
	record->perf_time = field(record, &in, PERF_SAMPLE_TIME);
	return !in.bad;
}

/* Steps to the next record. Returns false at the end, or with @in bad at a broken header. */
static bool next_record(struct gator_cursor *in, struct perf_record *record)
{
	uint64_t header;
	struct gator_span body;

	if (!gator_cursor_left(in))
		return false;
	header = gator_cursor_fixed(in, sizeof(header));
	memcpy(&record->header, &header, sizeof(header));
	body = gator_cursor_bytes(in, (uint64_t)record->header.size - sizeof(header));
	record->in = gator_cursor_over(body.data, body.size);
	return !in->bad;
}

/* Before Linux 4.1 perf had a clock of its own, and gatord named a thread after the time. */
void gator_arm_synchronise(struct gator_arm *arm, const GByteArray *records)
{
	struct gator_cursor in = gator_cursor_over(records->data, records->len);
	struct perf_record record = { .arm = arm };

	while (!arm->synchronised && next_record(&in, &record)) {
		const char *name;

		if (record.header.type != PERF_RECORD_COMM || !identify(&record))
			continue;
		word(&record);
		name = gator_cursor_cstring(&record.in);
		if (!g_str_has_prefix(name, SYNC_NAME))
			continue;
		arm->perf_base = record.perf_time -
				 1000 * g_ascii_strtoull(name + strlen(SYNC_NAME), NULL, 10);
		arm->synchronised = true;
	}
}

/* The counter that the user chose under @key; NULL for one of gatord's own events. */
static struct gator_metric *chosen(const struct perf_record *record, int32_t key)
{
	return key > 0 ? gator_table_get(&record->arm->store->metrics, key) : NULL;
}

static void add_amount(const struct perf_record *record, struct gator_metric *metric, int64_t value)
{
	if (metric && gator_metric_adds_up(metric) && !record->in.bad)
		gator_metrics_add(record->arm->store, metric, record->cpu, 0, record->time, value);
}

static void add_total(const struct perf_record *record, uint64_t number, uint64_t total)
{
	struct gator_arm_id *id = gator_table_get(&record->arm->ids, number);

	if (!id || total < id->total || record->in.bad)
		return;
	add_amount(record, chosen(record, id->key), total - id->total);
	id->total = total;
}

static void take_totals(struct perf_record *record)
{
	uint64_t format = record->event->attr.read_format;
	uint64_t first = word(record);
	bool group = format & PERF_FORMAT_GROUP;

	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		word(record);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		word(record);
	for (uint64_t i = 0; i < (group ? first : 1) && !record->in.bad; i++) {
		uint64_t total = group ? word(record) : first;

		if (format & PERF_FORMAT_ID)
			add_total(record, word(record), total);
		if (format & PERF_FORMAT_LOST)
			word(record);
	}
}

static uint64_t raw_field(struct gator_span raw, struct gator_arm_field where)
{
	struct gator_cursor in = gator_cursor_over(raw.data, raw.size);

	gator_cursor_bytes(&in, where.offset);
	return gator_cursor_fixed(&in, where.size);
}

static void put_switch(const struct perf_record *record, uint32_t tid, uint32_t reason)
{
	struct gator_switch change = { .reason = reason };

	gator_record_init(&change.head, GATOR_RECORD_SWITCH, sizeof(change), tid, record->time);
	gator_arm_put(record->arm, stream_of(record), &change.head);
}

static uint64_t take_link_register(struct perf_record *record)
{
	uint64_t mask = record->event->attr.sample_regs_user;
	uint64_t abi = field(record, &record->in, PERF_SAMPLE_REGS_USER);

	if (!abi || (mask != ARM64_REGISTERS && mask != ARM_REGISTERS))
		return 0;
	gator_cursor_bytes(&record->in,
			   8 * (abi == PERF_SAMPLE_REGS_ABI_64 ? ARM64_LINK : ARM_LINK));
	return word(record) & ~1ULL;
}

static void put_sample(struct perf_record *record, uint64_t address, struct gator_span chain)
{
	struct gator_cursor in = gator_cursor_over(chain.data, chain.size);
	bool kernel =
		(record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
	uint64_t room[sizeof(struct gator_sample) / 8 + 2 * GATOR_DEPTH_MAX];
	struct gator_sample *sample = memset(room, 0, sizeof(*sample));
	uint64_t *next = sample->data;

	sample->pid = record->tid ? record->pid : 0;
	sample->link = take_link_register(record);
	while (gator_cursor_left(&in)) {
		uint64_t entry = gator_cursor_fixed(&in, 8);

		if (entry >= (uint64_t)PERF_CONTEXT_MAX) {
			kernel = entry != (uint64_t)PERF_CONTEXT_USER;
		} else if (kernel && !sample->user && sample->kernel < GATOR_DEPTH_MAX) {
			*next++ = entry;
			sample->kernel++;
		} else if (!kernel && entry && sample->user < GATOR_DEPTH_MAX) {
			*next++ = entry;
			sample->user++;
		}
	}
	if (next == sample->data) {
		*next++ = address;
		*(kernel ? &sample->kernel : &sample->user) = 1;
	}
	/* The kernel stops a chain at 127 entries unless it is told otherwise. */
	if (sample->user && sample->kernel + sample->user >= PERF_MAX_STACK_DEPTH)
		sample->flags = GATOR_SAMPLE_CUT;
	gator_record_init(&sample->head, GATOR_RECORD_SAMPLE, (char *)next - (char *)room,
			  record->tid, record->time);
	gator_arm_put(record->arm, stream_of(record), &sample->head);
}

static bool takes_samples(const struct perf_record *record)
{
	const struct gator_arm_event *event = record->event;
	int32_t trigger = record->arm->store->model.trigger_key;

	if (trigger)
		return event->key == trigger;
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       event->attr.config == PERF_COUNT_SW_CPU_CLOCK && !chosen(record, event->key);
}

static void take_tracepoint(const struct perf_record *record, struct gator_span raw)
{
	const struct gator_arm_formats *formats = &record->arm->formats;
	struct gator_metric *metric = chosen(record, record->event->key);
	int64_t id = record->event->attr.config;

	if (id == formats->switch_id && raw.size && !metric) {
		uint64_t state = raw_field(raw, formats->prev_state) & STATE_SLEEPS;

		put_switch(record, raw_field(raw, formats->next_pid),
			   !state	       ? GATOR_SWITCH_PREEMPT :
			   state == STATE_DISK ? GATOR_SWITCH_IO :
						 GATOR_SWITCH_SLEEP);
	} else if (id == formats->frequency_id && raw.size && metric) {
		gator_metrics_add(record->arm->store, metric,
				  raw_field(raw, formats->frequency_cpu), 0, record->time,
				  raw_field(raw, formats->frequency) * 1000);
	}
}

static void take_sample(struct perf_record *record)
{
	const struct perf_event_attr *attr = &record->event->attr;
	struct gator_metric *metric = chosen(record, record->event->key);
	struct gator_cursor *in = &record->in;
	struct gator_span chain, raw = { (const char *)in->at, 0 };
	uint64_t address, period, depth;

	field(record, in, PERF_SAMPLE_IDENTIFIER);
	address = field(record, in, PERF_SAMPLE_IP);
	gator_cursor_bytes(in, 8 * __builtin_popcountll(attr->sample_type &
							(PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
							 PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
							 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)));
	period = field(record, in, PERF_SAMPLE_PERIOD) ?: attr->sample_period;
	if (attr->sample_type & PERF_SAMPLE_READ)
		take_totals(record);
	depth = field(record, in, PERF_SAMPLE_CALLCHAIN);
	chain = gator_cursor_bytes(in, 8 * MIN(depth, UINT16_MAX));
	if (attr->sample_type & PERF_SAMPLE_RAW)
		raw = gator_cursor_bytes(in, half(record));
	if (in->bad)
		return;

	/*
	 * Outside a group, a counter tells its amounts in samples of its own. A tracepoint counter
	 * with units takes its amount from a field that only Arm's catalogue names.
	 */
	if (metric && !(attr->sample_type & PERF_SAMPLE_READ) &&
	    !(attr->type == PERF_TYPE_TRACEPOINT && metric->units[0] && raw.size))
		add_amount(record, metric, period);
	if (takes_samples(record)) {
		record->arm->store->model.kernel_excluded = attr->exclude_kernel;
		put_sample(record, address, chain);
	} else if (attr->type == PERF_TYPE_TRACEPOINT) {
		take_tracepoint(record, raw);
	}
}

static void note_build_id(struct gator_model *model, struct gator_span field, const char *path)
{
	/* A size, three reserved bytes, and the ID. */
	g_hash_table_insert(
		model->build_ids, g_strdup(path),
		gator_build_id_text(field.data + 4, MIN((uint8_t)field.data[0], BUILD_ID_ROOM)));
}

static void take_mapping(struct perf_record *record)
{
	struct gator_mapping range = { .pid = (uint32_t)word(record) };
	struct gator_span identity = { 0 };
	const char *path;

	range.start = word(record);
	range.end = range.start + word(record);
	range.offset = word(record);
	if (record->header.type == PERF_RECORD_MMAP2) {
		identity = gator_cursor_bytes(&record->in, 4 + BUILD_ID_ROOM);
		word(record); /* protection and flags */
	}
	path = gator_cursor_cstring(&record->in);
	if (record->in.bad || (record->header.misc & PERF_RECORD_MISC_MMAP_DATA))
		return;
	if (identity.size && (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID))
		note_build_id(&record->arm->store->model, identity, path);
	gator_arm_put_mapping(record->arm, stream_of(record), record->time, &range, path);
}

static void take_thread(struct perf_record *record)
{
	struct gator_thread thread = { .pid = half(record) };
	uint32_t tid;

	if (record->header.type == PERF_RECORD_COMM) {
		tid = half(record);
		g_strlcpy(thread.name, gator_cursor_cstring(&record->in), sizeof(thread.name));
		if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
			thread.event = GATOR_THREAD_EXEC;
	} else {
		thread.event = GATOR_THREAD_FORK;
		thread.parent = half(record);
		tid = half(record);
		thread.parent_tid = half(record);
	}
	if (record->in.bad)
		return;
	if (record->header.type == PERF_RECORD_EXIT) {
		gator_record_init(&thread.head, GATOR_RECORD_EXIT, sizeof(thread.head), tid,
				  record->time);
		gator_arm_put(record->arm, stream_of(record), &thread.head);
	} else {
		gator_arm_put_thread(record->arm, stream_of(record), &thread, tid, record->time);
	}
}

static void take_switch(struct perf_record *record)
{
	bool wide = record->header.type == PERF_RECORD_SWITCH_CPU_WIDE;
	uint32_t other = wide ? word(record) >> 32 : 0;

	if (record->header.misc & PERF_RECORD_MISC_SWITCH_OUT)
		put_switch(record, other,
			   record->header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ?
				   GATOR_SWITCH_PREEMPT :
				   GATOR_SWITCH_SLEEP);
	else if (!wide)
		put_switch(record, record->tid, GATOR_SWITCH_PREEMPT);
}

/* The kernel counts lost records without saying which were samples, so all are taken as such. */
static void take_loss(struct perf_record *record)
{
	struct gator_store *store = record->arm->store;
	struct gator_counter counter = { .event = GATOR_NO_EVENT };

	if (!record->arm->lost) {
		record->arm->lost = gator_metrics_invent(store);
		g_strlcpy(counter.name, gator_account_name(GATOR_KEY_LOST), sizeof(counter.name));
		gator_metrics_define(store, record->arm->lost, &counter);
	}
	word(record);
	add_amount(record, record->arm->lost, word(record));
}

static void (*const takers[])(struct perf_record *record) = {
	[PERF_RECORD_MMAP] = take_mapping,  [PERF_RECORD_MMAP2] = take_mapping,
	[PERF_RECORD_LOST] = take_loss,	    [PERF_RECORD_COMM] = take_thread,
	[PERF_RECORD_EXIT] = take_thread,   [PERF_RECORD_FORK] = take_thread,
	[PERF_RECORD_SAMPLE] = take_sample, [PERF_RECORD_SWITCH_CPU_WIDE] = take_switch,
	[PERF_RECORD_SWITCH] = take_switch,
};

void gator_arm_convert(struct gator_arm *arm, uint32_t cpu, const GByteArray *records)
{
	struct gator_cursor in = gator_cursor_over(records->data, records->len);
	struct perf_record record = { .arm = arm, .cpu = cpu };
	bool damaged = false;

	while (next_record(&in, &record)) {
		uint32_t type = record.header.type;

		if (type >= G_N_ELEMENTS(takers) || !takers[type])
			continue;
		if (!identify(&record)) {
			damaged = true;
			continue;
		}
		record.time = gator_store_time(arm->store, record.perf_time - arm->perf_base);
		takers[type](&record);
		damaged |= record.in.bad;
	}
	arm->store->model.damaged_frames += damaged || in.bad;
}
