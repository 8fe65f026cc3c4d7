// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/annotate.h"

#include "driver/backlog.h"
#include "driver/cpu.h"
#include "driver/gator_annotate_kernel.h"
#include "driver/sched.h"

#define PIECE_MAX 4000
#define TEXT_MAX 4000

/* The binary form: this byte, a code, and the code's fields. */
#define ESCAPE 0x1c

enum code {
	CODE_PICTURE = 4,
	CODE_MARKER,
	CODE_TEXT,
	CODE_NAME_CHANNEL,
	CODE_NAME_GROUP,
};

/*
 * Returns a record with room for @size bytes from the current thread, NULL if the capture does not
 * want them, or an error pointer. @unless is a capture flag that turns them away.
 */
static struct gator_bytes *new_record(size_t size, u32 unless, gfp_t allocation)
{
	struct gator_bytes *bytes;
	unsigned long flags;
	struct gator_cpu *cpu = gator_cpu_enter(&flags);
	bool wanted;

	if (!cpu)
		return NULL;
	wanted = cpu->following && !(cpu->capture->flags & unless);
	if (wanted) {
		gator_cpu_stamp(cpu);
		gator_sched_announce(cpu, current);
	}
	gator_cpu_leave(cpu, flags);
	if (!wanted)
		return NULL;

	bytes = kzalloc(gator_record_align(sizeof(*bytes) + size), allocation | __GFP_NOWARN);
	if (!bytes)
		return ERR_PTR(-ENOMEM);
	gator_record_init(&bytes->head, GATOR_RECORD_ANNOTATE, sizeof(*bytes) + size, current->pid,
			  gator_clock());
	bytes->id = raw_smp_processor_id();
	bytes->size = size;
	return bytes;
}

/* Waits while the reader is making room. For a stalled one, the piece is dropped and counted. */
static int send_piece(const char __user *data, size_t size)
{
	struct gator_bytes *bytes = new_record(size, 0, GFP_KERNEL);
	int result;

	if (IS_ERR_OR_NULL(bytes))
		return PTR_ERR_OR_ZERO(bytes);
	result = copy_from_user(bytes->bytes, data, size) ? -EFAULT : -ENOSPC;
	while (result == -ENOSPC) {
		result = gator_backlog_annotate(bytes, GFP_KERNEL);
		if (result == -ENOSPC)
			result = gator_backlog_wait() ?: -ENOSPC;
	}
	kfree(bytes);
	if (result != -ETIMEDOUT)
		return result;
	gator_cpu_count_lost_event();
	return 0;
}

static ssize_t annotate_write(struct file *file, const char __user *data, size_t size,
			      loff_t *position)
{
	size_t done = 0;

	while (done < size) {
		size_t piece = min_t(size_t, size - done, PIECE_MAX);
		int result = send_piece(data + done, piece);

		if (result)
			return done ? (ssize_t)done : result;
		done += piece;
		cond_resched();
	}
	return done;
}

/* An empty piece says that the writer has gone. */
static int annotate_release(struct inode *inode, struct file *file)
{
	send_piece(NULL, 0);
	return 0;
}

const struct file_operations gator_annotate_operations = {
	.owner = THIS_MODULE,
	.write = annotate_write,
	.release = annotate_release,
	.llseek = noop_llseek,
};

struct message {
	enum code code;
	u32 numbers[2]; /* the fields before the text */
	size_t number_count;
	const int *color;
	const char *text;
	const char *image; /* a picture's, after the text */
	u32 image_size;
};

static u8 *put(u8 *out, const void *data, size_t size)
{
	if (size)
		memcpy(out, data, size);
	return out + size;
}

/* A message goes as one record, so that it is kept or dropped whole. */
static void send_message(const struct message *message)
{
	size_t length = message->text ? strnlen(message->text, TEXT_MAX) : 0;
	size_t color_size = message->color ? sizeof(*message->color) : 0;
	size_t numbers_size = message->number_count * sizeof(u32);
	size_t picture_size = message->code == CODE_PICTURE ? sizeof(u32) : 0;
	u16 text_size = color_size + length;
	u64 size =
		2ULL + numbers_size + sizeof(u16) + text_size + picture_size + message->image_size;
	struct gator_bytes *bytes = ERR_PTR(-E2BIG);
	u8 *out;

	if (size <= GATOR_BYTES_MAX)
		bytes = new_record(size, GATOR_RINGS_NO_KERNEL_ANNOTATIONS, GFP_ATOMIC);
	if (IS_ERR(bytes))
		gator_cpu_count_lost_event();
	if (IS_ERR_OR_NULL(bytes))
		return;

	out = bytes->bytes;
	*out++ = ESCAPE;
	*out++ = message->code;
	out = put(out, message->numbers, numbers_size);
	out = put(out, &text_size, sizeof(text_size));
	out = put(out, message->color, color_size);
	out = put(out, message->text, length);
	out = put(out, &message->image_size, picture_size);
	put(out, message->image, message->image_size);
	if (gator_backlog_annotate(bytes, GFP_ATOMIC))
		gator_cpu_count_lost_event();
	kfree(bytes);
}

void gator_annotate_channel(int channel, const char *text)
{
	send_message(&(struct message){ CODE_TEXT, { channel }, 1, .text = text });
}
EXPORT_SYMBOL(gator_annotate_channel);

void gator_annotate_channel_color(int channel, int color, const char *text)
{
	send_message(&(struct message){ CODE_TEXT, { channel }, 1, &color, text });
}
EXPORT_SYMBOL(gator_annotate_channel_color);

void gator_annotate_channel_end(int channel)
{
	gator_annotate_channel(channel, NULL);
}
EXPORT_SYMBOL(gator_annotate_channel_end);

void gator_annotate(const char *text)
{
	gator_annotate_channel(0, text);
}
EXPORT_SYMBOL(gator_annotate);

void gator_annotate_color(int color, const char *text)
{
	gator_annotate_channel_color(0, color, text);
}
EXPORT_SYMBOL(gator_annotate_color);

void gator_annotate_end(void)
{
	gator_annotate_channel_end(0);
}
EXPORT_SYMBOL(gator_annotate_end);

void gator_annotate_name_channel(int channel, int group, const char *name)
{
	send_message(&(struct message){ CODE_NAME_CHANNEL, { channel, group }, 2, .text = name });
}
EXPORT_SYMBOL(gator_annotate_name_channel);

void gator_annotate_name_group(int group, const char *name)
{
	send_message(&(struct message){ CODE_NAME_GROUP, { group }, 1, .text = name });
}
EXPORT_SYMBOL(gator_annotate_name_group);

void gator_annotate_visual(const char *image, unsigned int size, const char *caption)
{
	send_message(&(struct message){ CODE_PICTURE, .text = caption, .image = image,
					.image_size = size });
}
EXPORT_SYMBOL(gator_annotate_visual);

void gator_annotate_marker_str(const char *text)
{
	send_message(&(struct message){ CODE_MARKER, .text = text });
}
EXPORT_SYMBOL(gator_annotate_marker_str);

void gator_annotate_marker_color_str(int color, const char *text)
{
	send_message(&(struct message){ CODE_MARKER, .color = &color, .text = text });
}
EXPORT_SYMBOL(gator_annotate_marker_color_str);

void gator_annotate_marker(void)
{
	gator_annotate_marker_str(NULL);
}
EXPORT_SYMBOL(gator_annotate_marker);

void gator_annotate_marker_color(int color)
{
	gator_annotate_marker_color_str(color, NULL);
}
EXPORT_SYMBOL(gator_annotate_marker_color);
