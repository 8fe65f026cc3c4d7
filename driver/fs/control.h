/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The files at the root of gatorfs, and the one reader to which a capture belongs. */
#ifndef GATOR_DRIVER_FS_CONTROL_H
#define GATOR_DRIVER_FS_CONTROL_H

#include "driver/capture.h"

/* The open `buffer` or `rings`. */
struct gator_reader {
	wait_queue_head_t wait;
	/* The last capture that started. It is freed when another starts, or with the reader. */
	struct gator_capture *capture;
	/* For `buffer`, whose captures the file `enable` starts. Called with the lock held. */
	int (*enable)(struct gator_reader *reader);
};

/* Serialises starting, stopping and reading. It is taken outside the CPU hotplug lock. */
extern struct mutex gator_control_lock;

extern const struct file_operations gator_buffer_operations;
extern const struct file_operations gator_rings_operations;

int gator_control_init(void);

/* Makes @reader the reader, if the caller may and there is none. */
int gator_control_attach(struct gator_reader *reader);
/* Stops and frees its capture. */
void gator_control_detach(struct gator_reader *reader);

/* With the lock held. The capture is new, not started, and has the present settings. */
struct gator_capture *gator_control_new_capture(u32 flags, u32 ring_size);
/* With the lock held. Starts @capture and gives it to the reader, or frees it. */
int gator_control_start(struct gator_capture *capture);

#endif
