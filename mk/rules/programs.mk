# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# gator and gatord for this machine.

all: build/gator build/gatord

.PHONY: agent-libraries host-libraries
agent-libraries:
	@CC='$(CC)' PKG_CONFIG='$(PKG_CONFIG)' tools/check-libraries libxml-2.0 zlib
host-libraries:
	@CC='$(CC)' PKG_CONFIG='$(PKG_CONFIG)' tools/check-libraries $(HOST_PKGS) $(HOST_HEADERS)

$(eval $(call flavour,build/obj,$$(CC),$$(XML_CPPFLAGS) $$(CPPFLAGS) $$(CFLAGS),agent-libraries))
$(call objects,build/obj,host) build/obj/host/main.o: | host-libraries

build/gator: build/obj/host/main.o $(call archives,build/obj,host xml protocol)
	$(call say,LD) $(CC) $(CFLAGS) $(BASE_LDFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_HOST_LIBS)

# Shared libraries would be most of the agent's resident memory.
GATORD_LIBS ?= -static $(filter-out -licu%,$(shell $(PKG_CONFIG) --static --libs libxml-2.0 zlib)) -lm

build/gatord: build/obj/daemon/main.o $(call archives,build/obj,daemon xml protocol) \
		build/obj/tools/libxml2_stubs.o
	$(call say,LD) $(CC) $(CFLAGS) $(BASE_LDFLAGS) $(LDFLAGS) -o $@ $^ $(GATORD_LIBS)
