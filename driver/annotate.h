/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The gatorfs file `annotate`. */
#ifndef GATOR_DRIVER_ANNOTATE_H
#define GATOR_DRIVER_ANNOTATE_H

extern const struct file_operations gator_annotate_operations;

#endif
