# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# A libFuzzer program for each tests/fuzz/fuzz_NAME.c. Other sources there are helpers.
# make fuzz [ONLY="NAME..."] [SECONDS=300] runs them in turn; make test runs each briefly.

FUZZ_CC ?= clang
FUZZ_FLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined \
	-fno-sanitize-recover=all
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
SECONDS ?= 300

# What the fuzzers may call. A fragment whose parser lies elsewhere appends its sources.
FUZZ_SRCS += $(protocol_SRCS) $(xml_SRCS) $(wildcard host/model/*.c) daemon/annotate/filter.c \
	tests/unit/record_mill.c $(filter-out tests/fuzz/fuzz_%,$(wildcard tests/fuzz/*.c))

$(eval $(call flavour,build/fuzz,$$(FUZZ_CC),$$(XML_CPPFLAGS) $$(FUZZ_FLAGS) -fsanitize=fuzzer-no-link,))

build/fuzz/libparsers.a: $$(patsubst %.c,build/fuzz/%.o,$$(sort $$(FUZZ_SRCS)))
	$(call say,AR) rm -f $@; $(AR) qcsT $@ $^

build/fuzz/fuzz_%: build/fuzz/tests/fuzz/fuzz_%.o build/fuzz/tests/fuzz/fuzz.o \
		build/fuzz/libparsers.a
	$(call say,LD) $(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer $(BASE_LDFLAGS) -o $@ $^ \
		$(ALL_HOST_LIBS)

TEST_NEEDS += $(FUZZ_NAMES:%=build/fuzz/fuzz_%)

.PHONY: fuzz
fuzz:
	@tools/install-packages fuzz
	@$(MAKE) $(PARALLEL) $(patsubst %,build/fuzz/fuzz_%,$(or $(ONLY),$(FUZZ_NAMES)))
	@for name in $(or $(ONLY),$(FUZZ_NAMES)); do \
		tests/fuzz/run $$name build/fuzz/runs/$$name -max_total_time=$(SECONDS) || exit; \
	done
