# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The pprof export's messages.

PPROF_MESSAGES := build/gen/host/export/profile.pb-c

HOST_PKGS += libprotobuf-c
HOST_GENERATED_SRCS += $(PPROF_MESSAGES).c
HOST_GENERATED += $(PPROF_MESSAGES).h

$(PPROF_MESSAGES).c $(PPROF_MESSAGES).h &: host/export/profile.proto | host-libraries
	$(call say,PROTOC) protoc-c --c_out=build/gen $<
