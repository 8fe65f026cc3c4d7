# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# OpenCSD's pkg-config file does not name its C interface.

HOST_LIBS += -lopencsd_c_api -lopencsd
HOST_HEADERS += opencsd/c_api/opencsd_c_api.h
FUZZ_SRCS += $(addprefix host/trace/,entries.c frames.c registers.c snapshot.c trace.c)
BENCH_NEEDS += build/bench/trace_rate
