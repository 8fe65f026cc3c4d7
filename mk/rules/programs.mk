# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# gator and gatord for this machine.

all: $(if $(wildcard host/main.c),build/gator) $(if $(wildcard daemon/main.c),build/gatord)
all: $(call archives,build/obj,host daemon xml protocol)

.PHONY: agent-libraries host-libraries
agent-libraries:
	@CC='$(CC)' PKG_CONFIG='$(PKG_CONFIG)' tools/check-libraries libxml-2.0 zlib
host-libraries:
	@CC='$(CC)' PKG_CONFIG='$(PKG_CONFIG)' tools/check-libraries $(HOST_PKGS) $(HOST_HEADERS)

$(eval $(call flavour,build/obj,$$(CC),$$(XML_CPPFLAGS) $$(CPPFLAGS) $$(CFLAGS),agent-libraries))
$(call objects,build/obj,host) build/obj/host/main.o: | host-libraries

build/gator: build/obj/host/main.o $(call archives,build/obj,host xml protocol)
	$(call say,LD) $(CC) $(CFLAGS) $(BASE_LDFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_HOST_LIBS)

build/gatord: build/obj/daemon/main.o $(call archives,build/obj,daemon xml protocol)
	$(call say,LD) $(CC) $(CFLAGS) $(BASE_LDFLAGS) $(LDFLAGS) -o $@ $^ $(XML_LIBS)
