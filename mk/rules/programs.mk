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

# Only the C library is shared, which keeps the agent's resident memory low.
AGENT_STATIC_LIBS = $(filter-out -licu% -lm -ldl -lpthread -pthread,\
	$(shell $(PKG_CONFIG) --static --libs libxml-2.0 zlib))
GATORD_LIBS ?= -Wl,-Bstatic $(AGENT_STATIC_LIBS) -Wl,-Bdynamic -Wl,--as-needed -lm

build/gatord: build/obj/daemon/main.o $(call archives,build/obj,daemon xml protocol) \
		build/obj/tools/no_icu.o
	$(call say,LD) $(CC) $(CFLAGS) $(BASE_LDFLAGS) $(LDFLAGS) -o $@ $^ $(GATORD_LIBS)
