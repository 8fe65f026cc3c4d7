// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The records that become one message each. */
#include "protocol/translate/translator.h"

int gator_translate_begin(struct gator_translator *translator, const struct gator_begin *begin)
{
	struct gator_frame *frame = &translator->frames[GATOR_FRAME_SUMMARY];
	const char *text = begin->attributes;
	/* A string's length takes no more than twice the room of its text and NUL. */
	uint8_t *out = gator_frame_reserve(&translator->writer, frame,
					   PACKED(8) + 2 * gator_record_size(&begin->head));

	if (!out)
		return translator->writer.error;
	translator->begun = true;
	translator->clock_base = begin->head.time;
	translator->link_register = begin->flags & GATOR_BEGIN_LINK_REGISTER;
	translator->told_of_changes = begin->flags & GATOR_BEGIN_CHANGES;

	out = gator_pack(out, GATOR_CODE_SUMMARY);
	out = gator_pack_string(out, GATOR_SUMMARY_CHECK);
	out = gator_pack64(out, begin->wall_clock);
	out = gator_pack64(out, begin->uptime);
	out = gator_pack64(out, begin->head.time);
	for (bool is_name = true; *text || !is_name; is_name = !is_name) {
		out = gator_pack_string(out, text);
		text += strlen(text) + 1;
	}
	gator_frame_commit(frame, gator_pack_string(out, ""));
	return gator_frame_flush(&translator->writer, frame);
}

int gator_translate_core(struct gator_translator *translator, const struct gator_core *core)
{
	struct gator_frame *frame = &translator->frames[GATOR_FRAME_SUMMARY];
	uint8_t *out =
		gator_frame_reserve(&translator->writer, frame, PACKED(4) + strlen(core->name));

	if (!out)
		return translator->writer.error;
	out = gator_pack(out, GATOR_CODE_CORE_NAME);
	out = gator_pack32(out, core->cpu);
	out = gator_pack32(out, core->cpuid);
	gator_frame_commit(frame, gator_pack_string(out, core->name));
	return 0;
}

static uint8_t *open_sched(struct gator_translator *translator, struct gator_translator_cpu *cpu,
			   enum gator_message_code code, uint32_t tid)
{
	uint8_t *out = gator_frame_reserve(&translator->writer, &cpu->sched, PACKED(4));

	return out ? gator_pack32(gator_pack64(gator_pack(out, code), cpu->time), tid) : NULL;
}

int gator_translate_switch(struct gator_translator *translator, struct gator_translator_cpu *cpu,
			   uint32_t tid, uint32_t reason)
{
	uint8_t *out = open_sched(translator, cpu, GATOR_CODE_SCHED_SWITCH, tid);

	if (!out)
		return translator->writer.error;
	gator_frame_commit(&cpu->sched, gator_pack32(out, reason));
	return 0;
}

int gator_translate_exit(struct gator_translator *translator, struct gator_translator_cpu *cpu,
			 uint32_t tid)
{
	uint8_t *out = open_sched(translator, cpu, GATOR_CODE_SCHED_EXIT, tid);

	if (!out)
		return translator->writer.error;
	gator_frame_commit(&cpu->sched, out);
	return 0;
}

int gator_translate_annotate(struct gator_translator *translator, const struct gator_bytes *bytes)
{
	struct gator_frame *frame = &translator->frames[GATOR_FRAME_ANNOTATE];
	uint8_t *out = gator_frame_reserve(&translator->writer, frame, PACKED(4) + bytes->size);

	if (!out)
		return translator->writer.error;
	out = gator_pack32(out, bytes->id);
	out = gator_pack32(out, bytes->head.tid);
	if (bytes->size)
		out = gator_translate_stamp(translator, out, GATOR_FRAME_ANNOTATE, &bytes->head);
	else
		out = gator_pack(out, 0);
	out = gator_pack32(out, bytes->size);
	gator_frame_commit(frame, gator_pack_bytes(out, bytes->bytes, bytes->size));
	return 0;
}

/* An External message runs to the end of its frame. */
int gator_translate_external(struct gator_translator *translator, const struct gator_bytes *bytes)
{
	struct gator_frame *frame = &translator->frames[GATOR_FRAME_EXTERNAL];
	uint8_t *out = gator_frame_reserve(&translator->writer, frame, PACKED(2) + bytes->size);

	if (!out)
		return translator->writer.error;
	if (!bytes->size)
		out = gator_pack(out, -1);
	out = gator_pack32(out, bytes->id);
	gator_frame_commit(frame, gator_pack_bytes(out, bytes->bytes, bytes->size));
	return gator_frame_flush(&translator->writer, frame);
}
