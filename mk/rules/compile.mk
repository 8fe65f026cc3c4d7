# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# How sources become objects and archives. Everything here is expanded late, so that it sees
# what the fragments append.

# $(call say,VERB) starts a recipe line: it prints a short line, or with V=1 the command.
say = $(if $(V),,@printf '  %-7s %s\n' '$(1)' '$(or $(2),$@)';) mkdir -p $(@D);

# Goals that install packages do their work in a second make, which sees the new libraries.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

# $(call once,NAME,COMMAND) runs COMMAND at the first use of $(NAME), and never again.
once = $(eval $(1) := $$(shell $(2)))$($(1))

sources_in = $(sort $(shell find $(wildcard $(1)) /dev/null -name '*.c' ! -path '$(1)/main.c'))
protocol_SRCS := $(call sources_in,protocol)
xml_SRCS := $(call sources_in,xml)
daemon_SRCS := $(call sources_in,daemon)
host_SRCS := $(call sources_in,host)

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef \
	-Wvla -Wwrite-strings -Werror=implicit-function-declaration
BASE_CPPFLAGS := -I. -Ibuild/gen -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DGATOR_VERSION='"$(VERSION)"'
BASE_CFLAGS = -std=gnu11 -pthread -ffunction-sections -fdata-sections $(WARNINGS) \
	-fdebug-prefix-map=$(CURDIR)=.
BASE_LDFLAGS := -pthread -Wl,--gc-sections

pkg_cflags = $(PKG_CONFIG) --silence-errors --cflags $(1) | sed 's/\(^\| \)-I/ -isystem /g'
XML_CPPFLAGS = $(call once,XML_CPPFLAGS,$(call pkg_cflags,libxml-2.0 zlib))
XML_LIBS = $(call once,XML_LIBS,$(PKG_CONFIG) --libs libxml-2.0 zlib)
HOST_PKG_CPPFLAGS = $(call once,HOST_PKG_CPPFLAGS,$(call pkg_cflags,$(HOST_PKGS)))
HOST_PKG_LIBS = $(call once,HOST_PKG_LIBS,$(PKG_CONFIG) --libs $(HOST_PKGS))
ALL_HOST_LIBS = $(HOST_LIBS) $(HOST_PKG_LIBS) $(XML_LIBS)

# The agent's folders see no host library, so they cannot come to depend on one.
is_agent_source = $(filter protocol/% xml/% daemon/%,$(1))
source_cppflags = $(BASE_CPPFLAGS) \
	$(if $(call is_agent_source,$(1)),,$(HOST_PKG_CPPFLAGS) $(HOST_CPPFLAGS))
source_generated = $(GENERATED) $(if $(filter host/% build/gen/%,$(1)),$(HOST_GENERATED))

# $(call archives,DIR,FOLDERS) names the archives of a flavour. Give FOLDERS in link order.
archives = $(patsubst %,$(1)/lib%.a,$(2))
objects = $(patsubst %.c,$(1)/%.o,$($(2)_SRCS) $(if $(filter host,$(2)),$(HOST_GENERATED_SRCS)))

# $(eval $(call flavour,DIR,COMPILER,FLAGS,NEEDS)) adds one way to compile the tree: DIR/X.o from
# X.c, and DIR/lib{protocol,xml,daemon,host}.a. NEEDS is made before any object.
define flavour
.PRECIOUS: $(1)/%.o
$(1)/%.o: %.c | $(4) $$$$(call source_generated,$$$$*)
	$$(call say,CC) $(2) $$(call source_cppflags,$$<) $$(BASE_CFLAGS) $(3) -MMD -MP -c -o $$@ $$<

$(call archives,$(1),protocol xml daemon host): $(1)/lib%.a: $$$$(call objects,$(1),$$$$*)
	$$(call say,AR) rm -f $$@; $$(AR) qcsT $$@ $$^

-include $(shell find $(wildcard $(1)) /dev/null -name '*.d')
endef
