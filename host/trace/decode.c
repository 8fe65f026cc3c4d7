// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/trace/decode.h"

#include <opencsd/c_api/opencsd_c_api.h>

struct lane {
	struct gator_trace_unit *unit;
	struct gator_trace_context context;
};

struct decoding {
	struct gator_code *code;
	GHashTable *ranges;
	bool frames;
	uint64_t time;
	struct lane lanes[GATOR_TRACE_IDS]; /* by ID; without frames, only the first */
};

static guint hash_range(const void *data)
{
	const struct gator_trace_range *range = data;

	return (guint)((range->start * 31 + range->end + range->context.pid) *
			       0x9e3779b97f4a7c15ULL >>
		       32);
}

static gboolean same_range(const void *one, const void *other)
{
	const struct gator_trace_range *a = one, *b = other;

	return a->start == b->start && a->end == b->end && a->context.pid == b->context.pid;
}

static void add_range(struct decoding *decoding, struct lane *lane, uint64_t start, uint64_t end,
		      uint32_t instructions)
{
	struct gator_trace_range key = { .start = start, .end = end, .context = lane->context };
	struct gator_trace_range *range;

	/* The kernel's half of a 64-bit address space is the same in every process. */
	if (start >> 63)
		key.context.pid = 0;
	range = g_hash_table_lookup(decoding->ranges, &key);
	if (!range) {
		range = g_memdup2(&key, sizeof(key));
		g_hash_table_add(decoding->ranges, range);
	}
	range->runs++;
	range->instructions += instructions;
	lane->unit->ranges++;
	lane->unit->instructions += instructions;
}

static struct lane *lane_of(const void *context, uint8_t id)
{
	struct decoding *decoding = (struct decoding *)context;
	struct lane *lane = &decoding->lanes[decoding->frames ? id % GATOR_TRACE_IDS : 0];

	lane->context.time = decoding->time;
	return lane;
}

static uint32_t read_code(const void *context, const ocsd_vaddr_t address,
			  const ocsd_mem_space_acc_t space, const uint8_t id, const uint32_t size,
			  uint8_t *bytes)
{
	(void)space;
	return gator_code_read(((const struct decoding *)context)->code,
			       &lane_of(context, id)->context, address, bytes, size);
}

static ocsd_datapath_resp_t on_element(const void *context, const ocsd_trc_index_t index,
				       const uint8_t id, const ocsd_generic_trace_elem *element)
{
	struct decoding *decoding = (struct decoding *)context;
	struct lane *lane = lane_of(context, id);

	(void)index;
	if (!lane->unit)
		return OCSD_RESP_CONT;
	if (element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE)
		add_range(decoding, lane, element->st_addr, element->en_addr,
			  element->num_instr_range);
	else if (element->elem_type == OCSD_GEN_TRC_ELEM_ADDR_NACC && !lane->unit->no_image++)
		lane->unit->first_missing = element->st_addr;
	else if (element->elem_type == OCSD_GEN_TRC_ELEM_PE_CONTEXT &&
		 element->context.ctxt_id_valid)
		lane->context.pid = gator_code_process(decoding->code, element->context.context_id,
						       decoding->time);
	return OCSD_RESP_CONT;
}

static ocsd_err_t add_decoder(dcd_tree_handle_t tree, const struct gator_trace_unit *unit)
{
	const uint32_t *r = unit->source.registers, *idr8 = r + GATOR_REGISTER_IDR8;
	const uint32_t config = r[GATOR_REGISTER_CONFIG], id = unit->source.id;
	const uint32_t idr0 = r[GATOR_REGISTER_IDR0], idr1 = r[GATOR_REGISTER_IDR1],
		       idr2 = r[GATOR_REGISTER_IDR2];
	const ocsd_core_profile_t profile = unit->profile == 'M' ? profile_CortexM :
					    unit->profile == 'R' ? profile_CortexR :
								   profile_CortexA;
	const ocsd_etmv4_cfg etm4 = { idr0,    idr1,	idr2,	idr8[0], idr8[1], idr8[2], idr8[3],
				      idr8[4], idr8[5], config, id,	 ARCH_V8, profile };
	const ocsd_ete_cfg ete = { idr0,   idr1, idr2,	    idr8[0], r[GATOR_REGISTER_DEVARCH],
				   config, id,	 ARCH_AA64, profile };
	const ocsd_etmv3_cfg etm3 = { idr0, config, idr1, id, ARCH_V7, profile };
	const ocsd_ptm_cfg ptm = { idr0, config, idr1, id, ARCH_V7, profile };
	const struct {
		const char *name;
		const void *settings;
	} decoders[] = {
		[GATOR_TRACE_ETM4] = { OCSD_BUILTIN_DCD_ETMV4I, &etm4 },
		[GATOR_TRACE_ETE] = { OCSD_BUILTIN_DCD_ETE, &ete },
		[GATOR_TRACE_ETM3] = { OCSD_BUILTIN_DCD_ETMV3, &etm3 },
		[GATOR_TRACE_PTM] = { OCSD_BUILTIN_DCD_PTM, &ptm },
	};
	unsigned char channel;

	return ocsd_dt_create_decoder(tree, decoders[unit->source.protocol].name,
				      OCSD_CREATE_FLG_FULL_DECODER,
				      decoders[unit->source.protocol].settings, &channel);
}

/* After a fault the decoders start afresh at the next frame, and wait for a synchronisation. */
static void feed(dcd_tree_handle_t tree, struct decoding *decoding,
		 struct gator_trace_buffer *buffer, size_t at, size_t end)
{
	size_t step = decoding->frames ? GATOR_TRACE_FRAME_SIZE : 1;

	at -= at % step;
	end -= end % step;
	while (at < end) {
		uint32_t done = 0;
		ocsd_datapath_resp_t response = ocsd_dt_process_data(
			tree, OCSD_OP_DATA, at, end - at, buffer->data->data + at, &done);

		at += done;
		if (!OCSD_DATA_RESP_IS_FATAL(response) && done)
			continue;
		buffer->faults++;
		at += done ? (step - at % step) % step : step;
		ocsd_dt_process_data(tree, OCSD_OP_RESET, at, 0, NULL, NULL);
	}
}

/* Each record is a branch taken. Between the target of one and the source of the next lies a range.
 */
static void feed_branches(struct decoding *decoding, const struct gator_trace_buffer *buffer,
			  size_t at, size_t end, uint64_t *target)
{
	struct lane *lane = lane_of(decoding, 0);

	for (; at + GATOR_TRACE_BRANCH_SIZE <= end; at += GATOR_TRACE_BRANCH_SIZE) {
		uint64_t branch[2];

		memcpy(branch, buffer->data->data + at, sizeof(branch));
		if (!branch[0] && !branch[1])
			continue;
		if (*target && branch[0] >= *target)
			add_range(decoding, lane, *target, branch[0], 0);
		*target = branch[1];
	}
}

/* Feeds the stretch between each mark and the next, at that mark's time. @tree is NULL for
 * branches. */
static void feed_all(dcd_tree_handle_t tree, struct decoding *decoding,
		     struct gator_trace_buffer *buffer)
{
	uint64_t target = 0;
	size_t at = 0;

	for (size_t i = 0; i <= buffer->marks->len; i++) {
		const struct gator_trace_mark *mark =
			i < buffer->marks->len ?
				&g_array_index(buffer->marks, struct gator_trace_mark, i) :
				NULL;
		size_t end = mark ? mark->offset : buffer->data->len;

		if (tree)
			feed(tree, decoding, buffer, at, end);
		else
			feed_branches(decoding, buffer, at, end, &target);
		at = end;
		if (mark)
			decoding->time = mark->time;
		if (mark && !(mark->flags & GATOR_TRACE_BREAK))
			continue;
		/* The decoders hold back their last ranges until they are told that no more comes.
		 */
		target = 0;
		if (tree) {
			ocsd_dt_process_data(tree, OCSD_OP_EOT, at, 0, NULL, NULL);
			ocsd_dt_process_data(tree, OCSD_OP_RESET, at, 0, NULL, NULL);
		}
		if (mark && mark->barrier)
			at += GATOR_TRACE_FRAME_SIZE;
	}
}

static int decode_packets(struct decoding *decoding, struct gator_trace_buffer *buffer,
			  struct gator_error *error)
{
	dcd_tree_handle_t tree = ocsd_create_dcd_tree(
		decoding->frames ? OCSD_TRC_SRC_FRAME_FORMATTED : OCSD_TRC_SRC_SINGLE,
		OCSD_DFRMTR_FRAME_MEM_ALIGN);
	ocsd_err_t failure = tree ? OCSD_OK : OCSD_ERR_MEM;
	char text[256];

	for (size_t id = 0; !failure && id < GATOR_TRACE_IDS; id++)
		if (decoding->lanes[id].unit)
			failure = add_decoder(tree, decoding->lanes[id].unit);
	failure = failure ?:
			    ocsd_dt_add_callback_trcid_mem_acc(
				    tree, 0, G_MAXUINT64, OCSD_MEM_SPACE_ANY, read_code, decoding);
	failure = failure ?: ocsd_dt_set_gen_elem_outfn(tree, on_element, decoding);
	if (!failure)
		feed_all(tree, decoding, buffer);
	if (tree)
		ocsd_destroy_dcd_tree(tree);
	if (!failure)
		return 0;
	ocsd_err_str(failure, text, sizeof(text));
	return gator_fail(error, -EINVAL, "OpenCSD cannot decode the trace of %s: %s", buffer->name,
			  text);
}

static int decode_buffer(struct gator_trace *trace, struct decoding *decoding,
			 struct gator_trace_buffer *buffer, struct gator_error *error)
{
	bool branches = buffer->format == GATOR_FORMAT_BRANCHES;
	bool any = false;

	decoding->frames = buffer->format == GATOR_FORMAT_FRAMES;
	decoding->time = 0;
	memset(decoding->lanes, 0, sizeof(decoding->lanes));
	for (size_t i = 0; i < trace->units->len; i++) {
		struct gator_trace_unit *unit = trace->units->pdata[i];

		if (unit->buffer != buffer || !unit->bytes ||
		    (!branches && unit->source.protocol >= GATOR_TRACE_BTS))
			continue;
		*lane_of(decoding, unit->source.id) = (struct lane){ unit, { .cpu = unit->cpu } };
		any = true;
	}
	if (any && !branches)
		return decode_packets(decoding, buffer, error);
	if (any)
		feed_all(NULL, decoding, buffer);
	return 0;
}

GHashTable *gator_trace_decode(struct gator_trace *trace, struct gator_code *code,
			       struct gator_error *error)
{
	g_autoptr(GHashTable) ranges = g_hash_table_new_full(hash_range, same_range, g_free, NULL);
	struct decoding decoding = { .code = code, .ranges = ranges };

	for (size_t i = 0; i < trace->buffers->len; i++)
		if (decode_buffer(trace, &decoding, trace->buffers->pdata[i], error))
			return NULL;
	return g_steal_pointer(&ranges);
}
