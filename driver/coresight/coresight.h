/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* CoreSight: each CPU's trace ID, and trace from the units that the user has described. */
#ifndef GATOR_DRIVER_CORESIGHT_CORESIGHT_H
#define GATOR_DRIVER_CORESIGHT_CORESIGHT_H

#include "driver/capture.h"
#include "driver/notices.h"

#ifdef CONFIG_REGMAP

int gator_coresight_init(void);
void gator_coresight_uninit(void);

/* They touch no unit unless the capture asks for trace or for trace IDs. */
int gator_coresight_start(struct gator_capture *capture);
void gator_coresight_stop(struct gator_capture *capture);

#else

static inline int gator_coresight_init(void)
{
	gator_notice("CoreSight: the kernel lacks CONFIG_REGMAP");
	return 0;
}

static inline void gator_coresight_uninit(void)
{
}

static inline int gator_coresight_start(struct gator_capture *capture)
{
	return 0;
}

static inline void gator_coresight_stop(struct gator_capture *capture)
{
}

#endif

#endif
