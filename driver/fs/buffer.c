// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The file `buffer`, which presents a capture as protocol 680 frames. */
#include "protocol/buffer.h"
#include "driver/backlog.h"
#include "driver/cpu.h"
#include "driver/fs/control.h"
#include "driver/notices.h"
#include "driver/summary.h"
#include "protocol/frame.h"
#include "protocol/merge.h"
#include "protocol/translate.h"

/* Also with no live rate: the annotations' budget is renewed at each look. */
#define LOOK_JIFFIES_MAX (HZ / 10)

/* All under the control lock. */
struct frame_reader {
	struct gator_reader reader;
	struct gator_translator *translator;
	struct gator_merge *merge;
	struct gator_buffer frames;
	size_t partial;		 /* bytes at the front that are the rest of a frame */
	size_t prefix;		 /* bytes before each frame's length */
	unsigned long next_look; /* in jiffies */
	bool more;		 /* the capture may still yield frames */
};

static int keep_frame(void *context, const void *data, size_t size)
{
	return gator_buffer_append(&((struct frame_reader *)context)->frames, data, size);
}

static void free_pipeline(struct frame_reader *reader)
{
	gator_merge_free(reader->merge);
	gator_translator_free(reader->translator);
	gator_buffer_clear(&reader->frames);
	reader->merge = NULL;
	reader->translator = NULL;
}

static int build_pipeline(struct frame_reader *reader, const struct gator_capture *capture)
{
	struct gator_translator_options options = {
		.response = capture->controls.response_type,
		.without_proc = true,
		.write = keep_frame,
		.context = reader,
	};

	reader->prefix = options.response != 0;
	reader->translator = gator_translator_new(&options);
	if (reader->translator)
		reader->merge = gator_merge_new(gator_translator_sink(reader->translator),
						4 * GATOR_RING_SIZE_DEFAULT * num_present_cpus());
	return reader->merge ? gator_summary_push(capture, gator_merge_sink(reader->merge)) :
			       -ENOMEM;
}

static int buffer_enable(struct gator_reader *base)
{
	struct frame_reader *reader = container_of(base, struct frame_reader, reader);
	struct gator_capture *capture;
	int result;

	if (reader->more || gator_buffer_size(&reader->frames))
		return gator_refuse(-EBUSY, "the last capture has not been read to its end");
	free_pipeline(reader);
	gator_capture_free(base->capture);
	base->capture = NULL;

	capture = gator_control_new_capture(0, GATOR_RING_SIZE_DEFAULT);
	if (IS_ERR(capture))
		return PTR_ERR(capture);
	result = build_pipeline(reader, capture);
	if (result)
		gator_capture_free(capture);
	else
		result = gator_control_start(capture);
	if (result)
		free_pipeline(reader);
	reader->more = !result;
	reader->next_look = jiffies;
	return result;
}

static int buffer_open(struct inode *inode, struct file *file)
{
	struct frame_reader *reader = kzalloc(sizeof(*reader), GFP_KERNEL);
	int result;

	if (!reader)
		return -ENOMEM;
	reader->reader.enable = buffer_enable;
	result = gator_control_attach(&reader->reader);
	if (result)
		kfree(reader);
	else
		file->private_data = reader;
	return result;
}

static int buffer_release(struct inode *inode, struct file *file)
{
	struct frame_reader *reader = file->private_data;

	gator_control_detach(&reader->reader);
	free_pipeline(reader);
	kfree(reader);
	return 0;
}

/* Turns all that the rings and the backlog hold into frames. */
static int collect(struct frame_reader *reader, struct gator_capture *capture)
{
	struct gator_sink *sink = gator_merge_sink(reader->merge);
	u64 live_rate = capture->controls.live_rate;
	unsigned long interval =
		live_rate ? nsecs_to_jiffies(min_t(u64, live_rate, NSEC_PER_SEC)) : HZ;
	u64 horizon = gator_capture_horizon(capture);
	int result;

	WRITE_ONCE(capture->ready, false);
	reader->next_look = jiffies + clamp_t(unsigned long, interval, 1, LOOK_JIFFIES_MAX);
	reader->more = capture->running;
	result = gator_backlog_drain(sink, &horizon, SIZE_MAX);
	for (unsigned int number = 0; !result && number < nr_cpu_ids; number++) {
		struct gator_cpu *cpu = capture->cpus[number];

		if (cpu)
			result = gator_ring_drain(cpu->ring.page, cpu->ring.data, cpu->ring.size,
						  sink, GATOR_STREAM_CPU0 + number);
	}
	return result ?: sink->advance(sink, horizon);
}

/* Whole frames if any fits, and otherwise a piece of the first. */
static size_t measure(struct frame_reader *reader, size_t size, size_t *partial)
{
	const u8 *front = gator_buffer_front(&reader->frames);
	size_t held = gator_buffer_size(&reader->frames);
	size_t whole = 0;
	size_t end = reader->partial;

	while (end <= size) {
		u32 length;

		whole = end;
		if (end == held)
			break;
		memcpy(&length, front + end + reader->prefix, sizeof(length));
		end += reader->prefix + sizeof(length) + length;
	}
	*partial = whole ? 0 : end - size;
	return whole ? whole : size;
}

static ssize_t copy_frames(struct frame_reader *reader, char __user *buffer, size_t size)
{
	size_t partial;

	size = measure(reader, size, &partial);
	if (copy_to_user(buffer, gator_buffer_front(&reader->frames), size))
		return -EFAULT;
	gator_buffer_consume(&reader->frames, size);
	reader->partial = partial;
	return size;
}

/* Sleeps without the lock. Another capture may have begun by the time it is taken again. */
static int wait_for_look(struct frame_reader *reader)
{
	DEFINE_WAIT(wait);
	long left = reader->next_look - jiffies;

	prepare_to_wait(&reader->reader.wait, &wait, TASK_INTERRUPTIBLE);
	if (READ_ONCE(reader->reader.capture->ready))
		left = 0;
	mutex_unlock(&gator_control_lock);
	if (left > 0)
		schedule_timeout(left);
	finish_wait(&reader->reader.wait, &wait);
	mutex_lock(&gator_control_lock);
	return signal_pending(current) ? -ERESTARTSYS : 0;
}

static ssize_t buffer_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	struct frame_reader *reader = file->private_data;
	ssize_t result = 0;

	if (!size)
		return 0;
	mutex_lock(&gator_control_lock);
	while (!result && reader->more && !gator_buffer_size(&reader->frames)) {
		if (reader->reader.capture->running)
			result = wait_for_look(reader);
		if (!result && reader->more)
			result = collect(reader, reader->reader.capture);
	}
	if (!result && gator_buffer_size(&reader->frames))
		result = copy_frames(reader, buffer, size);
	mutex_unlock(&gator_control_lock);
	return result;
}

const struct file_operations gator_buffer_operations = {
	.owner = THIS_MODULE,
	.open = buffer_open,
	.release = buffer_release,
	.read = buffer_read,
	.llseek = noop_llseek,
};
