/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What gator.ko and gatord both know of gatorfs. Freestanding. */
#ifndef GATOR_PROTOCOL_GATORFS_H
#define GATOR_PROTOCOL_GATORFS_H

#define GATORFS_MAGIC 0x24051020
/* The highest rate that `tick` takes, in hertz. */
#define GATOR_TICK_MAX 10007
#define GATOR_TRACEPOINT_SLOTS 4

#endif
