// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/fs/control.h"

#include <linux/capability.h>

#include "driver/annotate.h"
#include "driver/fs/gatorfs.h"
#include "driver/notices.h"
#include "protocol/frame.h"

DEFINE_MUTEX(gator_control_lock);

/* All under the lock. */
static struct gator_reader *reader;
static struct gator_controls controls = { .response_type = 1 };
static s64 enabled;
static s64 started;

static s64 version = GATOR_PROTOCOL_VERSION;
static s64 buffer_size = GATOR_FRAME_MAX;
static s64 cpu_cores;

int gator_control_attach(struct gator_reader *candidate)
{
	int result = 0;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	init_waitqueue_head(&candidate->wait);
	mutex_lock(&gator_control_lock);
	if (reader)
		result = -EBUSY;
	else
		reader = candidate;
	mutex_unlock(&gator_control_lock);
	return result;
}

static void stop(void)
{
	if (!enabled)
		return;
	gator_capture_stop(reader->capture);
	WRITE_ONCE(enabled, 0);
	WRITE_ONCE(started, 0);
}

void gator_control_detach(struct gator_reader *leaving)
{
	mutex_lock(&gator_control_lock);
	stop();
	gator_capture_free(leaving->capture);
	reader = NULL;
	mutex_unlock(&gator_control_lock);
}

struct gator_capture *gator_control_new_capture(u32 flags, u32 ring_size)
{
	lockdep_assert_held(&gator_control_lock);
	gator_refusal_clear();
	return gator_capture_new(&controls, flags, ring_size, &reader->wait);
}

int gator_control_start(struct gator_capture *capture)
{
	int result = gator_capture_start(capture);

	lockdep_assert_held(&gator_control_lock);
	if (result) {
		gator_capture_free(capture);
		return result;
	}
	/* Pairs with the acquires of those who map or poll `rings` without the lock. */
	smp_store_release(&reader->capture, capture);
	WRITE_ONCE(enabled, 1);
	WRITE_ONCE(started, capture->clock_base);
	return 0;
}

static int set_enable(s64 *value, s64 wanted)
{
	int result = 0;

	mutex_lock(&gator_control_lock);
	if (!wanted)
		stop();
	else if (enabled)
		result = gator_refuse(-EINVAL, "a capture is running already");
	else if (!reader || !reader->enable)
		result = gator_refuse(-EINVAL, "open the file buffer before writing to enable");
	else
		result = reader->enable(reader);
	mutex_unlock(&gator_control_lock);
	return result;
}

static int set_control(s64 *value, s64 wanted)
{
	int result = 0;

	if (wanted < 0 || (value == &controls.response_type && wanted > U8_MAX))
		return -EINVAL;
	if (value == &controls.tick)
		wanted = min_t(s64, wanted, GATOR_TICK_MAX);
	if (value == &controls.backtrace_depth)
		wanted = min_t(s64, wanted, GATOR_DEPTH_MAX);

	mutex_lock(&gator_control_lock);
	if (enabled && value == &controls.backtrace_depth)
		result = -EBUSY;
	else
		WRITE_ONCE(*value, wanted);
	mutex_unlock(&gator_control_lock);
	return result;
}

/* Arm's gatord describes the cores that it knows. The module has its own table. */
static ssize_t discard_write(struct file *file, const char __user *data, size_t size,
			     loff_t *position)
{
	return size;
}

static ssize_t notices_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	return gator_notices_read(buffer, size, position);
}

static ssize_t error_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	return gator_refusal_read(buffer, size, position);
}

static const struct file_operations discard_operations = {
	.owner = THIS_MODULE,
	.write = discard_write,
};

static const struct file_operations notices_operations = {
	.owner = THIS_MODULE,
	.read = notices_read,
	.llseek = default_llseek,
};

static const struct file_operations error_operations = {
	.owner = THIS_MODULE,
	.read = error_read,
	.llseek = default_llseek,
};

static const struct {
	const char *name;
	s64 *value;
	int (*set)(s64 *value, s64 wanted);
} numbers[] = {
	{ "version", &version },
	{ "cpu_cores", &cpu_cores },
	{ "buffer_size", &buffer_size },
	{ "started", &started },
	{ "enable", &enabled, set_enable },
	{ "tick", &controls.tick, set_control },
	{ "backtrace_depth", &controls.backtrace_depth, set_control },
	{ "response_type", &controls.response_type, set_control },
	{ "live_rate", &controls.live_rate, set_control },
};

static const struct {
	const char *folder;
	const char *name;
	umode_t mode;
	const struct file_operations *operations;
} files[] = {
	{ NULL, "buffer", 0644, &gator_buffer_operations },
	{ NULL, "rings", 0600, &gator_rings_operations },
	{ NULL, "annotate", 0666, &gator_annotate_operations },
	{ NULL, "notices", 0444, &notices_operations },
	{ NULL, "error", 0400, &error_operations },
	{ NULL, "pmu_init", 0644, &discard_operations },
	{ "pmu", "export", 0644, &discard_operations },
	{ "uncore_pmu", "export", 0644, &discard_operations },
};

int gator_control_init(void)
{
	struct gatorfs_node *root = gatorfs_root();
	int result = 0;

	cpu_cores = num_present_cpus();
	for (size_t i = 0; !result && i < ARRAY_SIZE(numbers); i++)
		result =
			gatorfs_add_number(root, numbers[i].name, numbers[i].value, numbers[i].set);
	for (size_t i = 0; !result && i < ARRAY_SIZE(files); i++)
		result = gatorfs_add_file(
			files[i].folder ? gatorfs_add_folder(root, "%s", files[i].folder) : root,
			files[i].name, files[i].mode, files[i].operations);
	return result;
}
