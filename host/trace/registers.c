// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/trace/registers.h"

static const struct gator_register_name etm4[] = {
	{ "TRCCONFIGR", 0x010, GATOR_REGISTER_CONFIG, true },
	{ "TRCTRACEIDR", 0x040, GATOR_REGISTER_ID, true },
	{ "TRCIDR0", 0x1e0, GATOR_REGISTER_IDR0, true },
	{ "TRCIDR1", 0x1e4, GATOR_REGISTER_IDR1, false },
	{ "TRCIDR2", 0x1e8, GATOR_REGISTER_IDR2, true },
	{ "TRCIDR8", 0x180, GATOR_REGISTER_IDR8, false },
	{ "TRCIDR9", 0x184, GATOR_REGISTER_IDR8 + 1, false },
	{ "TRCIDR10", 0x188, GATOR_REGISTER_IDR8 + 2, false },
	{ "TRCIDR11", 0x18c, GATOR_REGISTER_IDR8 + 3, false },
	{ "TRCIDR12", 0x190, GATOR_REGISTER_IDR8 + 4, false },
	{ "TRCIDR13", 0x194, GATOR_REGISTER_IDR8 + 5, false },
	{ "TRCAUTHSTATUS", 0xfb8, GATOR_REGISTER_AUTHSTATUS, false },
	{ "TRCDEVARCH", 0xfbc, GATOR_REGISTER_DEVARCH, false },
	{ 0 },
};

static const struct gator_register_name etm3[] = {
	{ "ETMCR", 0x000, GATOR_REGISTER_CONFIG, true },
	{ "ETMIDR", 0x1e4, GATOR_REGISTER_IDR0, true },
	{ "ETMCCER", 0x1e8, GATOR_REGISTER_IDR1, true },
	{ "ETMTRACEIDR", 0x200, GATOR_REGISTER_ID, true },
	{ 0 },
};

const struct gator_register_name *gator_register_names(enum gator_trace_protocol protocol)
{
	if (protocol == GATOR_TRACE_ETM4 || protocol == GATOR_TRACE_ETE)
		return etm4;
	if (protocol == GATOR_TRACE_ETM3 || protocol == GATOR_TRACE_PTM)
		return etm3;
	return &etm3[ARRAY_SIZE(etm3) - 1];
}
