// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The file `rings`, through which gatord takes records as they are. See protocol/ring.h. */
#include <linux/poll.h>
#include <linux/vmalloc.h>

#include "driver/backlog.h"
#include "driver/cpu.h"
#include "driver/follow.h"
#include "driver/fs/control.h"
#include "driver/notices.h"

#define STRIDE_PAGES ((unsigned long)(GATOR_RING_STRIDE >> PAGE_SHIFT))

struct user_sink {
	struct gator_sink sink;
	char __user *next;
};

static int rings_open(struct inode *inode, struct file *file)
{
	struct gator_reader *reader = kzalloc(sizeof(*reader), GFP_KERNEL);
	int result = reader ? gator_control_attach(reader) : -ENOMEM;

	if (result)
		kfree(reader);
	else
		file->private_data = reader;
	return result;
}

static int rings_release(struct inode *inode, struct file *file)
{
	gator_control_detach(file->private_data);
	kfree(file->private_data);
	return 0;
}

/* An open file has one capture at most, so it lasts as long as any mapping or call. */
static struct gator_capture *capture_of(struct file *file)
{
	/* Pairs with the release in gator_control_start(). */
	return smp_load_acquire(&((struct gator_reader *)file->private_data)->capture);
}

static int start(const struct gator_rings_start *request)
{
	struct gator_capture *capture;
	int result;

	if (request->version != GATOR_RINGS_VERSION)
		return gator_refuse(-EPROTO, "gator.ko and gatord are from different releases");
	if (!is_power_of_2(request->ring_size) || request->ring_size < GATOR_RING_SIZE_MIN ||
	    request->ring_size > GATOR_RING_SIZE_MAX || request->pid_count > GATOR_RINGS_PIDS_MAX)
		return gator_refuse(-EINVAL,
				    "the ring size or the number of processes is out of range");

	capture = gator_control_new_capture(request->flags, request->ring_size);
	if (IS_ERR(capture))
		return PTR_ERR(capture);
	if (request->pid_count) {
		result = gator_follow_init(capture, u64_to_user_ptr(request->pids),
					   request->pid_count);
		if (result) {
			gator_capture_free(capture);
			return result;
		}
	}
	return gator_control_start(capture);
}

static long rings_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct gator_rings_start request;
	int result;

	if (command != GATOR_RINGS_START)
		return -ENOTTY;
	if (copy_from_user(&request, (const void __user *)argument, sizeof(request)))
		return -EFAULT;
	mutex_lock(&gator_control_lock);
	result = capture_of(file) ? -EBUSY : start(&request);
	mutex_unlock(&gator_control_lock);
	return result;
}

/* The caller holds mmap_lock, inside which the control lock must not be taken. */
static int rings_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct gator_capture *capture = capture_of(file);
	unsigned long number = vma->vm_pgoff / STRIDE_PAGES;

	if (!capture || vma->vm_pgoff % STRIDE_PAGES || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	if (number >= nr_cpu_ids || !capture->cpus[number])
		return -ENXIO;
	return remap_vmalloc_range(vma, capture->cpus[number]->ring.page, 0);
}

static __poll_t rings_poll(struct file *file, struct poll_table_struct *table)
{
	struct gator_reader *reader = file->private_data;
	struct gator_capture *capture = capture_of(file);

	poll_wait(file, &reader->wait, table);
	return capture && READ_ONCE(capture->ready) ? EPOLLIN | EPOLLRDNORM : 0;
}

static int copy_records(struct gator_sink *sink, u32 stream, const void *records, size_t size)
{
	struct user_sink *user = container_of(sink, struct user_sink, sink);

	if (copy_to_user(user->next, records, size))
		return -EFAULT;
	user->next += size;
	return 0;
}

static ssize_t rings_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	struct user_sink user = { { .push = copy_records }, buffer + sizeof(u64) };
	struct gator_capture *capture = capture_of(file);
	u64 horizon;
	int result;

	if (!capture || size < GATOR_RINGS_READ_SIZE)
		return -EINVAL;
	mutex_lock(&gator_control_lock);
	WRITE_ONCE(capture->ready, false);
	horizon = gator_capture_horizon(capture);
	result = gator_backlog_drain(&user.sink, &horizon, size - sizeof(horizon));
	mutex_unlock(&gator_control_lock);
	if (result)
		return result;
	return copy_to_user(buffer, &horizon, sizeof(horizon)) ? -EFAULT : user.next - buffer;
}

const struct file_operations gator_rings_operations = {
	.owner = THIS_MODULE,
	.open = rings_open,
	.release = rings_release,
	.unlocked_ioctl = rings_ioctl,
	.compat_ioctl = rings_ioctl,
	.mmap = rings_mmap,
	.poll = rings_poll,
	.read = rings_read,
};
