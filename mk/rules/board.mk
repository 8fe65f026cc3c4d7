# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The module and the static agent: for the emulated boards, and for a user's kernel and toolchain.

BOARD ?= arm64
BOARD_ROWS := $(shell awk '/^[a-z]/ { print $$1 ":" $$2 ":" $$5 }' tools/board/boards.txt)
board_column = $(word $(2),$(subst :, ,$(filter $(1):%,$(BOARD_ROWS))))
board_agent = $(call board_column,$(1),2)
board_toolchain = $(call board_column,$(1),3)
ALL_BOARDS := $(foreach row,$(BOARD_ROWS),$(firstword $(subst :, ,$(row))))
BOARDS := $(filter-out %-debug,$(ALL_BOARDS))
AGENTS := $(sort $(foreach board,$(BOARDS),$(call board_agent,$(board))))

ifeq ($(filter $(BOARD),$(ALL_BOARDS)),)
$(error BOARD is '$(BOARD)', but must be one of: $(BOARDS))
endif

.PHONY: board $(ALL_BOARDS:%=board-%) agent agents module
board:
	@tools/install-packages board $(call board_agent,$(BOARD))
	@$(MAKE) $(PARALLEL) board-$(BOARD)

$(ALL_BOARDS:%=board-%): board-%: build/%/gator.ko build/%/gatord
	@:

$(ALL_BOARDS:%=.cache/boards/%/complete): .cache/boards/%/complete:
	@JOBS=$(JOBS) tools/board/fetch-kernel $*

AGENT_CFLAGS ?= -O2 -g -fno-asynchronous-unwind-tables -fno-unwind-tables

# $(eval $(call static_agent,DIR,NAME,COMPILER)) links DIR/gatord, and keeps gatord.debug beside it.
define static_agent
.cache/libraries/$(2)/complete:
	@JOBS=$$(JOBS) tools/board/agent-libraries $(2) $(3)

$(call flavour,build/static/$(2),$(3),-isystem .cache/libraries/$(2)/include $$(AGENT_CFLAGS),\
	.cache/libraries/$(2)/complete)

# These run once for a capture, so their size matters more than their speed.
build/static/$(2)/xml/%.o: AGENT_CFLAGS += -Os
build/static/$(2)/daemon/doctor/%.o: AGENT_CFLAGS += -Os

$(1)/gatord: build/static/$(2)/daemon/main.o $(call archives,build/static/$(2),daemon xml protocol)
	$$(call say,LD) $(3) $$(AGENT_CFLAGS) $$(BASE_LDFLAGS) -static -o $$@.debug $$^ \
		-L.cache/libraries/$(2)/lib -lxml2 -lz -lm
	@$$$$($(3) -print-prog-name=strip) -o $$@ $$@.debug
endef

$(foreach agent,$(AGENTS),\
	$(eval $(call static_agent,build/$(agent),$(agent),$(call board_toolchain,$(agent))-gcc)))
agents: $(AGENTS:%=build/%/gatord)

$(patsubst %,build/%/gatord,$(filter-out $(AGENTS),$(ALL_BOARDS))): build/%/gatord: \
		build/$$(call board_agent,$$*)/gatord
	$(call say,COPY) cp --remove-destination $< $@

# Objects and libraries are kept by compiler, so that a change of toolchain mixes nothing.
ifneq ($(filter agent,$(MAKECMDGOALS)),)
AGENT_CC ?= $(CROSS_COMPILE)gcc
AGENT_NAME := own-$(shell (echo '$(AGENT_CC) $(AGENT_CFLAGS)'; $(AGENT_CC) -v 2>&1) | cksum | cut -d' ' -f1)
$(eval $(call static_agent,build/agent,$(AGENT_NAME),$(AGENT_CC)))
.PHONY: build/agent/gatord
agent: build/agent/gatord
endif

MODULE_SOURCES := $(shell find $(wildcard driver) protocol -type f)
KBUILD_QUIET = $(if $(V),,-s)
kbuild_for = .cache/boards/$(1)/headers CROSS_COMPILE=$(call board_toolchain,$(1))- \
	ARCH=$(patsubst arm%,arm$(findstring 64,$(1)),$(patsubst amd64,x86,$(1)))

# $(call board_module,BOARD,SOURCE) is the recipe of build/BOARD/NAME.ko.
define board_module
+$(call say,KBUILD) tools/build-module $(2) $(@:.ko=.module) $(call kbuild_for,$(1)) \
	CONFIG_DEBUG_INFO_BTF_MODULES= $(KBUILD_QUIET)
@cp $(@:.ko=.module)/$(@F) $@
endef

build/%/gator.ko: $(MODULE_SOURCES) .cache/boards/%/complete
	$(call board_module,$*,driver)

TEST_MODULES := $(patsubst %/Kbuild,%,$(wildcard tests/modules/*/Kbuild))
define test_module
build/%/$(notdir $(1)).ko: $(wildcard $(1)/*) $(MODULE_SOURCES) .cache/boards/%/complete
	$$(call board_module,$$*,$(1))
endef
$(foreach module,$(TEST_MODULES),$(eval $(call test_module,$(module))))

# ARCH and CROSS_COMPILE reach Kbuild by themselves, as any variable on the command line does.
KDIR ?= /lib/modules/$(shell uname -r)/build
module:
	+@tools/build-module driver build/module '$(KDIR)'
	@echo 'The module is build/module/gator.ko'

# sparse and W=1, against the arm64 board's kernel.
LINT_MODULES = $(if $(filter driver/%,$(LINT_KERNEL)),$(patsubst %/Kbuild,%,$(wildcard driver/Kbuild))) \
	$(foreach module,$(TEST_MODULES),$(if $(filter $(module)/%,$(LINT_KERNEL)),$(module)))
.PHONY: lint-modules
lint-modules: $$(patsubst %,build/lint/%.checked,$$(if $$(filter lint-%,$$(MAKECMDGOALS)),$$(LINT_MODULES)))

build/lint/%.checked: $(MODULE_SOURCES) $$(wildcard $$*/*) .cache/boards/arm64/complete
	+$(call say,SPARSE,$*) tools/build-module $* $(@:.checked=.module) $(call kbuild_for,arm64) -s \
		CONFIG_DEBUG_INFO_BTF_MODULES= W=1 C=2 KCFLAGS=-Werror CF=-Wsparse-error
	@touch $@
