// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/frame_writer.h"

#define PREFIX_SIZE 5 /* response code and length */
#define HEADER_MAX (PREFIX_SIZE + 2 * GATOR_PACKED_MAX)

static bool names_its_core(uint32_t type)
{
	return type == GATOR_FRAME_BACKTRACE || type == GATOR_FRAME_NAME ||
	       type == GATOR_FRAME_BLOCK_COUNTER || type == GATOR_FRAME_SCHED ||
	       type == GATOR_FRAME_PROC;
}

static int write_out(struct gator_frame_writer *writer, struct gator_frame *frame)
{
	size_t size = frame->bytes.end;
	uint32_t length = size - PREFIX_SIZE;
	size_t skip = !writer->response;

	if (!size)
		return 0;
	frame->bytes.end = 0;
	frame->bytes.data[0] = writer->response;
	memcpy(frame->bytes.data + 1, &length, sizeof(length));
	return writer->write(writer->context, frame->bytes.data + skip, size - skip);
}

int gator_frame_flush(struct gator_frame_writer *writer, struct gator_frame *frame)
{
	int result = frame->bytes.end ? write_out(writer, writer->names) : 0;

	return result ? result : write_out(writer, frame);
}

uint8_t *gator_frame_reserve_slow(struct gator_frame_writer *writer, struct gator_frame *frame,
				  size_t size)
{
	uint8_t *out;

	if (frame->bytes.end >= GATOR_FRAME_FULL) {
		writer->error = gator_frame_flush(writer, frame);
		if (writer->error)
			return NULL;
	}
	out = gator_buffer_reserve(&frame->bytes, HEADER_MAX + size);
	if (!out) {
		writer->error = -ENOMEM;
		return NULL;
	}
	if (frame->bytes.end)
		return out;
	out = gator_pack32(out + PREFIX_SIZE, frame->type);
	return names_its_core(frame->type) ? gator_pack32(out, frame->core) : out;
}
